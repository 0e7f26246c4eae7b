import { unknownCode, type UnknownSubject } from '../../diagnostics/codes.js';
import { LIMITS } from '../../diagnostics/limits.js';
import { dependencyOrder } from '../../graph/order.js';
import type { Definitions, Name, TypeDefinition, TypeKind } from '../../syntax/definitions.js';
import { isTosca2 } from '../../syntax/tree.js';
import type { CycleMember, Reporter } from '../report.js';
import { Names } from './names.js';
import { PRIMITIVES, TOSCA_2_PRIMITIVES } from './primitives.js';
import { ownRoleOf, type Role } from './roles.js';

export interface Type {
  readonly name: string;
  readonly definition: TypeDefinition;
  readonly parent?: Type;
  /** Its own name and its ancestors'. Types are compared by name, as each `--substitute` file loads its own copies. */
  readonly lineage: ReadonlySet<string>;
  readonly role?: Role;
  /** An ancestor is unknown or on a cycle, so nobody can say what it lacks. */
  readonly broken: boolean;
}

/** What a type with no `derived_from` derives from. */
const ROOTS: Partial<Record<TypeKind, string>> = {
  node: 'tosca.nodes.Root',
  relationship: 'tosca.relationships.Root',
  capability: 'tosca.capabilities.Root',
  group: 'tosca.groups.Root',
  policy: 'tosca.policies.Root',
};

export function isA(type: Type | undefined, ancestor: Type | string): boolean {
  return type !== undefined && type.lineage.has(typeof ancestor === 'string' ? ancestor : ancestor.name);
}

/** The nearest type in a line of descent that says something. */
export function inherited<Said>(type: Type | undefined, say: (type: TypeDefinition) => Said): Said | undefined {
  return type && (say(type.definition) ?? inherited(type.parent, say));
}

/** The types of all eight kinds, each linked to its parent. */
export class Hierarchy {
  readonly names: Names;
  /** Every type that is not built in, parents first. */
  readonly defined: readonly Type[];
  private readonly types = new Map<TypeDefinition, Type>();

  constructor(
    private readonly definitions: Definitions,
    private readonly report: Reporter,
  ) {
    this.names = new Names(definitions, report);
    const all = this.names.defined;
    const parents = new Map(all.map((type) => [type, this.parentOf(type)]));
    const edges = (type: TypeDefinition): TypeDefinition[] =>
      [parents.get(type) ?? []].flat().filter(({ name }) => this.names.homeOf(name));
    const describe = ({ name, derivedFrom }: TypeDefinition): CycleMember => ({
      label: `'${name.text}'`,
      span: derivedFrom!,
    });
    for (const type of report.cycles('derived_from', all, edges, describe)) parents.delete(type);
    this.defined = dependencyOrder(all, edges).map((type) => this.link(type, parents.get(type)));
  }

  /** Built-in and defined, parents first. */
  ofKind(kind: TypeKind): Type[] {
    const builtIn = this.definitions.normative.filter((type) => type.kind === kind);
    return [
      ...builtIn.map((type) => this.typeOf(type.read())),
      ...this.defined.filter(({ definition }) => definition.kind === kind),
    ];
  }

  root(kind: TypeKind): Type {
    return this.typeOf(this.names.builtIn(kind, ROOTS[kind]!)!);
  }

  find(kind: TypeKind, name: Name): Type | undefined {
    const definition = this.names.find(kind, name);
    return definition && this.typeOf(definition);
  }

  /** Like `find`, but reports a name that is not found. `others` are further names that would have done. */
  require(kind: TypeKind, name: Name, others?: { what: UnknownSubject; names: Iterable<string> }): Type | undefined {
    return this.find(kind, name) ?? this.reportUnknown(kind, name, others);
  }

  private reportUnknown(
    kind: TypeKind,
    name: Name,
    others?: { what: UnknownSubject; names: Iterable<string> },
  ): undefined {
    if (this.names.homeOf(name)?.template.incomplete) return;
    const spellings = this.names.spellings(kind, name);
    function* candidates(): Iterable<string> {
      yield* others?.names ?? (kind === 'data' ? (isTosca2(name) ? TOSCA_2_PRIMITIVES : PRIMITIVES).keys() : []);
      yield* spellings;
    }
    const what = others?.what ?? `${kind} type`;
    const hint = isTosca2(name) ? this.report.explain(() => this.names.respelling(kind, name)) : undefined;
    if (hint) this.report.error(name, unknownCode(what), `Unknown ${what} '${name.text}'.`, hint);
    else this.report.unknown(name, what, candidates());
  }

  private parentOf(type: TypeDefinition): TypeDefinition | undefined {
    const { kind, derivedFrom } = type;
    const root = ROOTS[kind] === undefined || isTosca2(type.name) ? undefined : this.names.builtIn(kind, ROOTS[kind]);
    if (!derivedFrom) return root === type ? undefined : root;
    if (this.derivesFromPrimitive(type)) return undefined;
    const parent = this.names.find(kind, derivedFrom);
    // In `Compute: { derived_from: Compute }` the parent is the normative type that the new one hides.
    if (parent === type && !isTosca2(derivedFrom)) return this.names.builtIn(kind, derivedFrom.text) ?? parent;
    return parent ?? this.reportUnknown(kind, derivedFrom);
  }

  /** A built-in type is linked when it is first needed. */
  private typeOf(definition: TypeDefinition): Type {
    return this.types.get(definition) ?? this.link(definition, this.parentOf(definition));
  }

  private link(definition: TypeDefinition, parentDefinition: TypeDefinition | undefined): Type {
    let parent = parentDefinition && this.typeOf(parentDefinition);
    if (parent && parent.lineage.size >= LIMITS.nestingDepth) {
      const message = `'${definition.name.text}' has more ancestors than the limit of ${LIMITS.nestingDepth}.`;
      if (!parent.broken) this.report.error(definition.name, 'limit', message);
      parent = undefined;
    }
    const name = this.names.fullName(definition);
    const broken = parent?.broken ?? (definition.derivedFrom !== undefined && !this.derivesFromPrimitive(definition));
    const lineage = new Set([name, ...(parent?.lineage ?? [])]);
    const type = { name, definition, parent, lineage, broken, role: ownRoleOf(definition) ?? parent?.role };
    this.types.set(definition, type);
    return type;
  }

  private derivesFromPrimitive({ kind, derivedFrom }: TypeDefinition): boolean {
    return kind === 'data' && derivedFrom !== undefined && this.names.primitive(derivedFrom) !== undefined;
  }
}
