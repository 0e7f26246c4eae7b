import { constraint } from '../../model/clauses.js';
import { cached } from '../../support/cached.js';
import type { Name, ParameterDefinition, SchemaDefinition } from '../../syntax/definitions.js';
import { hideInExcerpts, isTosca2, valueOf, type Span, type TreeNode } from '../../syntax/tree.js';
import { sameValue } from '../../values/meaning.js';
import { ANY, type RecordField, type Schema } from '../../values/schema.js';
import { marksOf, type SchemaMarks } from '../metadata.js';
import type { Reporter } from '../report.js';
import { readClause } from './clauses.js';
import { isA, type Hierarchy, type Type } from './hierarchy.js';
import { readUnits } from './units.js';
import { Validations } from './validations.js';

/** A property, attribute, input or output, with its refinements applied. */
export interface Declaration {
  readonly name: Name;
  readonly schema: Schema;
  readonly required: boolean;
  /** Its `value`, else its `default`. */
  readonly default?: TreeNode;
  /** The `value` that a refinement has made final. */
  readonly fixed?: TreeNode;
}

export type Declarations = ReadonlyMap<string, Declaration>;

export const NO_DECLARATIONS: Declarations = new Map();

type Mutable<Shape> = { -readonly [Key in keyof Shape]: Shape[Key] };

const CREDENTIAL = 'tosca.datatypes.Credential';
const CREDENTIAL_SECRETS = ['token', 'keys'];

/** Turns data types and property definitions into schemas, equal ones into the same object. */
export class Schemas {
  /** The declaration behind each field of a data type, whose default may call a function. */
  readonly fields = new Map<Mutable<RecordField>, Declaration>();
  readonly validations = new Validations();
  private readonly ofTypes = new Map<Type, Mutable<Schema>>();
  private readonly interned = new Map<string, Schema>();
  private readonly ids = new Map<object | undefined, number>();

  constructor(
    private readonly hierarchy: Hierarchy,
    private readonly report: Reporter,
  ) {
    // Data types may refer to each other in circles, so all get their object before any gets its parts.
    const types = hierarchy.ofKind('data');
    for (const type of types) this.ofTypes.set(type, this.outline(type));
    for (const type of types) this.addUnits(type);
    for (const type of types) this.addEntries(type);
    const declared = new Map<Type | undefined, Declarations>();
    for (const type of types) declared.set(type, this.addFields(type, declared.get(type.parent)));
  }

  declare(definition: ParameterDefinition, base?: Declaration): Declaration {
    const marks = marksOf(definition.metadata, base?.schema ?? {}, this.report);
    const schema = this.refine(definition, base?.schema, marks);
    const fallback = base?.schema.type === schema.type || base?.schema.type === 'any' ? base.default : undefined;
    const value = definition.value ?? definition.default ?? fallback;
    for (const node of schema.sensitive ? [definition.value, definition.default, fallback] : [])
      if (node) hideInExcerpts(node);
    const fixed = definition.value ?? (value === base?.fixed ? value : undefined);
    const required = definition.required ?? base?.required ?? true;
    return { name: definition.name, schema, required, default: value, fixed };
  }

  /** `base` with these definitions added or refined. With `what`, each must have a type or inherit one. */
  declareAll(definitions: readonly ParameterDefinition[], base = NO_DECLARATIONS, what?: string): Declarations {
    if (definitions.length === 0) return base;
    const declarations = new Map(base);
    for (const definition of definitions) {
      const { name } = definition;
      if (what && !definition.type && !base.has(name.text)) {
        const message = `The ${what} '${name.text}' has no type, and refines none that is inherited.`;
        this.report.errorUnlessLenient(name, 'missing-type', message, this.report.suggest(name.text, base.keys()));
      }
      const declaration = this.declare(definition, base.get(name.text));
      if (what && isTosca2(name) && base.has(name.text))
        this.checkRefinement(definition, declaration, base.get(name.text)!, what);
      declarations.set(name.text, declaration);
    }
    return declarations;
  }

  private checkRefinement(
    definition: ParameterDefinition,
    { schema }: Declaration,
    base: Declaration,
    what: string,
  ): void {
    const label = `The ${what} '${definition.name.text}'`;
    const refuse = (span: Span, flaw: string): void => this.report.error(span, 'bad-refinement', `${label} ${flaw}.`);
    const value = definition.value ?? definition.default;
    if (definition.type && !this.narrows(schema, base.schema))
      refuse(definition.type, `inherits the type ${base.schema.name ?? base.schema.type}, and can only be narrowed`);
    if (base.fixed && value && !sameValue(valueOf(value), valueOf(base.fixed), schema))
      refuse(value, 'inherits a fixed value, which is final');
    // The published Simple profile requires less than the normative types do.
    if (base.required && definition.required === false && base.name.source.role !== 'built-in')
      refuse(definition.name, 'is required by what it refines, and cannot become optional');
  }

  private narrows(schema: Schema, wider: Schema): boolean {
    if (schema.type === 'any' || wider.type === 'any' || schema === wider) return true;
    const isDerived =
      wider.name === undefined ||
      [...this.ofTypes.keys()].some((type) => type.name === schema.name && isA(type, wider.name!));
    if (schema.type !== wider.type || !isDerived) return false;
    return schema.name !== undefined || !schema.entry || !wider.entry || this.narrows(schema.entry, wider.entry);
  }

  /** The type of a function's argument or result. */
  of(definition: SchemaDefinition): Schema {
    return this.refine(definition, undefined);
  }

  /** A restated type keeps what it inherits; another type starts afresh, as in xOpera. */
  private refine(definition: SchemaDefinition, inherited: Schema | undefined, marks: SchemaMarks = {}): Schema {
    const named = definition.type && this.named(definition.type);
    const restated = inherited && (!named || (named.name ?? named.type) === (inherited.name ?? inherited.type));
    const base = restated ? inherited : (named ?? ANY);
    const { immutable, computed, unordered, sensitive, ...unmarked } = base;
    const clauses = [
      ...new Set([...this.validations.of(base), ...this.validations.of(inherited), definition.validation ?? []].flat()),
    ];
    const schema = {
      ...(restated ? unmarked : base),
      ...marks,
      ...this.entriesOf(definition, base),
      ...this.constraintsOf(definition, base),
    };
    const { type } = definition;
    if (type && isTosca2(type) && (type.text === 'list' || type.text === 'map') && !schema.entry)
      this.report.warn(type, 'not-standard', `This ${type.text} has no entry_schema, so it takes any values.`);
    const { entry, key, fields, units, constraints, ...plain } = schema;
    const parts = [entry, key, fields, units, ...clauses].map((part) => this.idOf(part));
    const identity = JSON.stringify([plain, constraints && this.validations.otherConstraints(schema), parts]);
    if (base === ANY && Object.keys(schema).length === 1 && clauses.length === 0) return ANY;
    return cached(this.interned, identity, () => this.validations.add(schema, clauses));
  }

  private named(name: Name): Schema {
    const primitive = this.hierarchy.names.primitive(name);
    if (primitive?.type === 'scalar') {
      this.report.error(
        name,
        'bad-data-type',
        "'scalar' is only a parent.",
        "Derive a data type from it, and give that 'units'.",
      );
      return ANY;
    }
    const type = primitive ? undefined : this.hierarchy.require('data', name);
    return primitive ?? (type ? this.ofTypes.get(type)! : ANY);
  }

  private entriesOf(definition: SchemaDefinition, base: Schema): Pick<Schema, 'entry' | 'key'> {
    const part = (given: SchemaDefinition, inherited: Schema | undefined): Schema => {
      const named = given.type && this.named(given.type);
      const asNamed =
        !inherited && !given.validation && given.constraints.length === 0 && !given.entrySchema && !given.keySchema;
      // The type's own object, which may not have its parts yet.
      return named?.name && asNamed ? named : this.refine(given, inherited, marksOf([], inherited ?? {}, this.report));
    };
    const entry = definition.entrySchema && part(definition.entrySchema, base.entry);
    const key = definition.keySchema && part(definition.keySchema, base.key);
    if (base.type !== 'list' && base.type !== 'map') {
      const given = base.type === 'any' ? undefined : (definition.entrySchema ?? definition.keySchema)?.type;
      if (given && isTosca2(given)) this.report.error(given, 'bad-data-type', 'Only a list or map has entries.');
      else if (given) this.report.ignored(given, 'Only a list or map has entries, so this schema is not used.');
      return {};
    }
    return { ...(entry && { entry }), ...(key && { key }) };
  }

  private constraintsOf(definition: SchemaDefinition, base: Schema): Pick<Schema, 'constraints'> {
    const refuseCall = (call: TreeNode): undefined =>
      void this.report.ignored(call, 'A constraint that calls a function is not checked.');
    const own = definition.constraints.flatMap((clause) => readClause(clause, base, refuseCall, this.report) ?? []);
    return own.length > 0 ? { constraints: [...(base.constraints ?? []), ...own.map(constraint)] } : {};
  }

  private outline(type: Type): Schema {
    const { name, definition, parent } = type;
    const base = this.baseOf(type);
    const schema = {
      type: base.type,
      name,
      ...(base.constraints && { constraints: base.constraints }),
      ...this.constraintsOf(definition, base),
      ...(base.type === 'record' && { fields: [] }),
      ...marksOf(definition.metadata, base, this.report),
    };
    return this.validations.add(
      schema,
      [...this.validations.of(parent && this.ofTypes.get(parent)), definition.validation ?? []].flat(),
    );
  }

  private baseOf({ definition, parent, broken }: Type): Schema {
    if (broken) return ANY;
    const { name, derivedFrom, properties } = definition;
    const base = (derivedFrom && this.hierarchy.names.primitive(derivedFrom)) ?? (parent && this.ofTypes.get(parent));
    if (base?.type === 'any' && properties.length > 0) return { ...base, type: 'record' };
    if (base || !isTosca2(name) || properties.length > 0) return base ?? { type: 'record' };
    this.report.warn(name, 'not-standard', `'${name.text}' has no parent and no properties, so it takes any value.`);
    return ANY;
  }

  private addUnits(type: Type): void {
    const schema = this.ofTypes.get(type)!;
    const { name, units: written } = type.definition;
    if (schema.type === 'scalar') {
      const units = readUnits(type, (each) => this.named(each), this.report);
      Object.assign(schema, units ? { units } : ANY);
    } else if (written && !type.broken) {
      this.report.error(written.span, 'bad-data-type', `'${name.text}' has units, so it must derive from 'scalar'.`);
    }
  }

  private addEntries(type: Type): void {
    const schema = this.ofTypes.get(type)!;
    const { entry, key } = (type.parent && this.ofTypes.get(type.parent)) ?? ANY;
    Object.assign(schema, entry && { entry }, key && { key });
    Object.assign(schema, this.entriesOf(type.definition, schema));
  }

  private addFields(type: Type, inherited: Declarations | undefined): Declarations {
    const { name, properties } = type.definition;
    const schema = this.ofTypes.get(type)!;
    if (!schema.fields && schema.type !== 'any' && properties.length > 0) {
      const message = `'${name.text}' derives from ${schema.type}, so it cannot have properties.`;
      this.report.errorUnlessLenient(properties[0]!.name, 'bad-data-type', message);
    }
    const declarations = new Map(this.declareAll(properties, inherited, type.broken ? undefined : 'property'));
    for (const [name, declared] of declarations) {
      const secret = type.name === CREDENTIAL && CREDENTIAL_SECRETS.includes(name);
      const declaration = secret ? { ...declared, schema: { ...declared.schema, sensitive: true as const } } : declared;
      const field = { name, schema: declaration.schema, required: declaration.required };
      declarations.set(name, declaration);
      (schema.fields as RecordField[] | undefined)?.push(field);
      this.fields.set(field, declaration);
    }
    return declarations;
  }

  private idOf(part: object | undefined): number {
    return cached(this.ids, part, () => this.ids.size);
  }
}
