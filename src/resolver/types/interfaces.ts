import { suggest } from '../../diagnostics/suggest.js';
import { cached } from '../../support/cached.js';
import type {
  Implementation,
  InterfaceBody,
  InterfaceDefinition,
  Name,
  OutputDefinition,
  ParameterDefinition,
  TypeKind,
} from '../../syntax/definitions.js';
import { isTosca2 } from '../../syntax/tree.js';
import type { Reporter } from '../report.js';
import { isA, type Hierarchy, type Type } from './hierarchy.js';
import { byStoredName, mayBeLifecycle, underscored } from './lifecycles.js';
import { checkNarrows } from './narrowing.js';
import { NO_DECLARATIONS, type Declaration, type Declarations, type Schemas } from './schemas.js';

export interface OperationShape {
  readonly name: Name;
  readonly implementation?: Implementation;
  /** Its own inputs, which override the interface's. */
  readonly inputs: Declarations;
  readonly outputs: ReadonlyMap<string, OutputDefinition>;
}

export interface InterfaceShape {
  readonly type?: Type;
  /** The author's name for a lifecycle. */
  readonly writtenAs?: string;
  readonly inputs: Declarations;
  readonly operations: ReadonlyMap<string, OperationShape>;
}

export type Interfaces = ReadonlyMap<string, InterfaceShape>;

/** The interfaces that the orchestrator runs by itself, by their types. */
export const LIFECYCLES: ReadonlyMap<string, string> = new Map([
  ['tosca.interfaces.node.lifecycle.Standard', 'Standard'],
  ['tosca.interfaces.relationship.Configure', 'Configure'],
]);

const EMPTY: InterfaceShape = { inputs: NO_DECLARATIONS, operations: new Map() };

/** Lays the interfaces of a derived type or of a template over those that it inherits. */
export class InterfaceMerger {
  private readonly ofTypes = new Map<Type, InterfaceShape>();

  constructor(
    private readonly hierarchy: Hierarchy,
    private readonly schemas: Schemas,
    private readonly report: Reporter,
  ) {}

  ofType(type: Type | undefined): InterfaceShape {
    if (!type) return EMPTY;
    return cached(this.ofTypes, type, () => ({
      ...this.apply(this.ofType(type.parent), type.definition, 'type'),
      type,
    }));
  }

  merge(
    base: Interfaces,
    definitions: readonly InterfaceDefinition[],
    level: 'type' | 'template',
    owner: TypeKind,
  ): Interfaces {
    if (definitions.length === 0) return base;
    const merged = new Map([...base].map(([name, shape]) => [shape.writtenAs ?? name, shape]));
    for (const written of definitions) {
      const isFinal = isTosca2(written.name);
      const implied = isFinal ? undefined : this.hierarchy.find('interface', written.name);
      const name = LIFECYCLES.get(implied?.name ?? '') ?? written.name.text;
      const known = merged.get(name);
      const type = written.type ? this.hierarchy.require('interface', written.type) : (known?.type ?? implied);
      if (!known && !type && !written.type && level === 'template') {
        this.report.unknown(written.name, 'interface', merged.keys());
        continue;
      }
      const hint = known || type ? undefined : suggest(name, merged.keys());
      if (hint) this.report.warn(written.name, 'unknown-interface', `'${name}' is a new interface.`, hint);
      if (written.type) checkNarrows(written.type, type, known?.type, `the interface '${name}'`, this.report);
      const inherited = this.retyped(known, type);
      const [shape, definition] =
        isFinal && mayBeLifecycle(owner, name, type) ? withUnderscores(inherited, written) : [inherited, written];
      // A type may add operations to any interface but the normative ones.
      if (LIFECYCLES.has(type?.name ?? '') || (level === 'template' && type?.broken === false))
        this.refuseNewOperations(shape, definition, level);
      merged.set(name, this.apply(shape, definition, level));
    }
    const { name } = definitions.at(-1)!;
    const needsNaming = isTosca2(name) || [...base.values()].some(({ writtenAs }) => writtenAs);
    return needsNaming ? byStoredName(merged, owner, name, this.report) : merged;
  }

  private refuseNewOperations(
    { type, operations }: InterfaceShape,
    definition: InterfaceDefinition,
    level: 'type' | 'template',
  ): void {
    for (const { name } of definition.operations) {
      // The Simple profile adds `modify` to the normative lifecycles.
      const isAdded =
        isTosca2(name) &&
        name.text === 'modify' &&
        type !== undefined &&
        [...LIFECYCLES.keys()].some((each) => isA(type, each));
      if (operations.has(name.text) || isAdded) continue;
      const message = `the interface '${definition.name.text}' has no operation '${name.text}'.`;
      const hint = this.report.suggest(name.text, operations.keys());
      // xOpera lets a type add operations to any interface, and never runs them.
      this.report[level === 'type' ? 'errorUnlessLenient' : 'error'](name, 'unknown-operation', message, hint);
    }
  }

  /** Restating or narrowing an interface's type keeps the inherited implementations. */
  private retyped(known: InterfaceShape | undefined, type: Type | undefined): InterfaceShape {
    const declared = this.ofType(type);
    if (!known || !type || known.type?.name === type.name) return known ?? declared;
    const operations = new Map(declared.operations);
    for (const [name, own] of known.operations) {
      const other = operations.get(name);
      const untouched = own === this.ofType(known.type).operations.get(name);
      if (!other || !untouched)
        operations.set(name, { ...own, inputs: new Map([...(other?.inputs ?? []), ...own.inputs]) });
    }
    return { type, inputs: new Map([...declared.inputs, ...known.inputs]), operations };
  }

  private apply(base: InterfaceShape, body: InterfaceBody, level: 'type' | 'template'): InterfaceShape {
    const inputs = this.withInputs(base.inputs, body.inputs, NO_DECLARATIONS);
    const operations = new Map(base.operations);
    // What a template gives a whole interface beats what the type gives one of its operations.
    for (const [name, operation] of level === 'template' ? base.operations : []) {
      const overrides = body.inputs.filter((input) => operation.inputs.has(input.name.text));
      operations.set(name, { ...operation, inputs: this.withInputs(operation.inputs, overrides, inputs) });
    }
    for (const { name, implementation, inputs: own, outputs } of body.operations) {
      const inherited = operations.get(name.text);
      // As in xOpera, a type that replaces an implementation also drops the inputs and outputs that went with it.
      const replaces =
        level === 'type' && !isTosca2(name) && implementation?.primary && inherited?.implementation?.primary;
      const kept = replaces ? this.ofType(base.type).operations.get(name.text) : inherited;
      operations.set(name.text, {
        name,
        implementation: mergeImplementation(kept?.implementation, implementation),
        inputs: this.withInputs(kept?.inputs ?? NO_DECLARATIONS, own, inputs),
        outputs: new Map([...(kept?.outputs ?? []), ...outputs.map((output) => [output.name.text, output] as const)]),
      });
    }
    for (const { name, implementation, outputs } of body.notifications) {
      if (!implementation && outputs.length === 0) continue;
      this.report.ignored(
        name,
        `The notification '${name.text}' is never received.`,
        "Use a trigger and 'opera notify'.",
      );
    }
    return { type: base.type, inputs, operations };
  }

  private withInputs(base: Declarations, given: readonly ParameterDefinition[], shared: Declarations): Declarations {
    if (given.length === 0) return base;
    const declare = (input: ParameterDefinition): [string, Declaration] => {
      const name = input.name.text;
      return [name, this.schemas.declare(input, base.get(name) ?? shared.get(name))];
    };
    return new Map([...base, ...given.map(declare)]);
  }
}

/** In the names of a lifecycle's operations, `-` equals `_`. */
function withUnderscores(
  shape: InterfaceShape,
  definition: InterfaceDefinition,
): [InterfaceShape, InterfaceDefinition] {
  const respelt = <Named extends { readonly name: Name }>(each: Named): Named =>
    each.name.text.includes('-') ? { ...each, name: { ...each.name, text: underscored(each.name.text) } } : each;
  const operations = new Map([...shape.operations].map(([name, each]) => [underscored(name), respelt(each)]));
  return [
    { ...shape, operations },
    { ...definition, operations: definition.operations.map(respelt) },
  ];
}

function mergeImplementation(base?: Implementation, given?: Implementation): Implementation | undefined {
  if (!base || !given || given.primary) return given ?? base;
  return {
    primary: base.primary,
    dependencies: given.dependencies.length > 0 ? given.dependencies : base.dependencies,
    timeoutSeconds: given.timeoutSeconds ?? base.timeoutSeconds,
    operationHost: given.operationHost ?? base.operationHost,
  };
}

/** The operation that `Interface.operation` names. The interface may go by its name or by its type's. */
export function findOperation(
  interfaces: Interfaces,
  reference: string,
): { readonly name: string; readonly shape: OperationShape; readonly inputs: Declarations } | undefined {
  for (const [name, { type, writtenAs, inputs, operations }] of interfaces) {
    for (const spelling of [name, writtenAs ?? name, ...(type ? [type.name, ...type.definition.aliases] : [])]) {
      const operation = reference.slice(spelling.length + 1);
      const shape =
        reference.startsWith(`${spelling}.`) && operations.get(writtenAs ? underscored(operation) : operation);
      if (shape) return { name: `${name}.${shape.name.text}`, shape, inputs: new Map([...inputs, ...shape.inputs]) };
    }
  }
  return undefined;
}

export function operationNames(interfaces: Interfaces): string[] {
  return [...interfaces].flatMap(([name, { operations }]) => [...operations.keys()].map((each) => `${name}.${each}`));
}
