import { cached } from '../../support/cached.js';
import type {
  ArtifactDefinition,
  Assignment,
  CapabilityDefinition,
  Definitions,
  Filter,
  Name,
  Requirement,
  TriggerDefinition,
  TypeKind,
} from '../../syntax/definitions.js';
import { isTosca2, type Span } from '../../syntax/tree.js';
import type { Reporter } from '../report.js';
import { Hierarchy, inherited, isA, type Type } from './hierarchy.js';
import { InterfaceMerger, type Interfaces } from './interfaces.js';
import { checkListNarrows, checkNarrows } from './narrowing.js';
import { NO_DECLARATIONS, Schemas, type Declarations } from './schemas.js';

export interface Bounds {
  readonly min: number;
  readonly max: number;
}

export interface CapabilityShape {
  readonly name: string;
  readonly type?: Type;
  readonly properties: Declarations;
  readonly attributes: Declarations;
  /** What node types add to the capability's type, oldest first. */
  readonly refinements: readonly CapabilityDefinition[];
  readonly validSourceTypes?: readonly Name[];
  readonly validRelationshipTypes?: readonly Name[];
  /** How many relationships may end at it. */
  readonly capacity: number;
}

export interface RequirementShape extends Bounds {
  readonly name: Name;
  readonly capability?: Name;
  readonly node?: Type;
  readonly relationship?: Type;
  /** What the definition adds to the relationship, oldest first. */
  readonly refinements: readonly NonNullable<Requirement['relationship']>[];
  readonly filters: readonly Filter[];
}

/** A type with everything that it inherits. */
export interface Shape {
  readonly properties: Declarations;
  readonly attributes: Declarations;
  readonly capabilities: ReadonlyMap<string, CapabilityShape>;
  readonly requirements: ReadonlyMap<string, RequirementShape>;
  readonly interfaces: Interfaces;
  readonly artifacts: ReadonlyMap<string, ArtifactDefinition>;
  readonly triggers: ReadonlyMap<string, TriggerDefinition>;
  readonly metadata: ReadonlyMap<string, Assignment>;
}

const NOTHING = new Map<string, never>();

const EMPTY: Shape = {
  properties: NO_DECLARATIONS,
  attributes: NO_DECLARATIONS,
  capabilities: NOTHING,
  requirements: NOTHING,
  interfaces: NOTHING,
  artifacts: NOTHING,
  triggers: NOTHING,
  metadata: NOTHING,
};

/** Everything that is known about types. */
export class TypeSystem {
  readonly hierarchy: Hierarchy;
  readonly schemas: Schemas;
  readonly interfaces: InterfaceMerger;
  private readonly shapes = new Map<Type, Shape>();
  private readonly simpleShapes = new Map<Type, Shape>();

  constructor(
    definitions: Definitions,
    private readonly report: Reporter,
  ) {
    this.hierarchy = new Hierarchy(definitions, report);
    this.schemas = new Schemas(this.hierarchy, report);
    this.interfaces = new InterfaceMerger(this.hierarchy, this.schemas, report);
  }

  shapeOf(type: Type | undefined): Shape {
    return type ? cached(this.shapes, type, () => this.flatten(type)) : EMPTY;
  }

  /** As the file at `place` sees it. In the Simple profile, no requirement of a normative type has to be bound. */
  shapeSeenFrom(place: Span, type: Type | undefined): Shape {
    const shape = this.shapeOf(type);
    if (!type || !isTosca2(place) || this.hierarchy.names.homeOf(type.definition.name)) return shape;
    return cached(this.simpleShapes, type, () => ({
      ...shape,
      requirements: new Map([...shape.requirements].map(([name, each]) => [name, { ...each, min: 0 }])),
    }));
  }

  private flatten({ definition, parent, broken }: Type): Shape {
    const base = this.shapeSeenFrom(definition.name, parent);
    return {
      properties: this.schemas.declareAll(definition.properties, base.properties, broken ? undefined : 'property'),
      attributes: this.schemas.declareAll(definition.attributes, base.attributes, broken ? undefined : 'attribute'),
      capabilities: overlay(base.capabilities, definition.capabilities, (own, old) => this.capability(own, old)),
      requirements: overlay(base.requirements, definition.requirements, (own, old) => this.requirement(own, old)),
      interfaces: this.interfaces.merge(base.interfaces, definition.interfaces, 'type', definition.kind),
      artifacts: overlay(base.artifacts, definition.artifacts, (own) => own),
      triggers: overlay(base.triggers, definition.triggers, (own) => own),
      metadata: withAssignments(base.metadata, definition.metadata),
    };
  }

  private capability(definition: CapabilityDefinition, old: CapabilityShape | undefined): CapabilityShape {
    const { name } = definition;
    if (!definition.type && !old) this.report.error(name, 'missing-type', `The capability '${name.text}' has no type.`);
    const type = definition.type ? this.hierarchy.require('capability', definition.type) : old?.type;
    if (definition.type) checkNarrows(definition.type, type, old?.type, `the capability '${name.text}'`, this.report);
    const refined = old?.type?.name === type?.name ? old : undefined;
    const listOf = (
      key: 'validSourceTypes' | 'validRelationshipTypes',
      kind: TypeKind,
    ): readonly Name[] | undefined => {
      const wider = refined?.[key] ?? inherited(type, (each) => each[key]);
      checkListNarrows(definition[key], wider, (each) => this.hierarchy.find(kind, each), this.report);
      return definition[key] ?? wider;
    };
    // A type that is derived from the parent's keeps the parent's refinements; any other starts afresh.
    const kept = old?.type && isA(type, old.type) ? old.refinements : [];
    let { properties, attributes } = refined ?? this.shapeOf(type);
    for (const each of refined ? [definition] : [...kept, definition]) {
      properties = this.schemas.declareAll(each.properties, properties, type && 'property');
      attributes = this.schemas.declareAll(each.attributes, attributes, type && 'attribute');
    }
    return {
      name: name.text,
      type,
      properties,
      attributes,
      refinements: [...kept, definition],
      validSourceTypes: listOf('validSourceTypes', 'node'),
      validRelationshipTypes: listOf('validRelationshipTypes', 'relationship'),
      capacity: definition.occurrences?.max ?? old?.capacity ?? Infinity,
    };
  }

  private requirement(definition: Requirement, old: RequirementShape | undefined): RequirementShape {
    const { name, capability, relationship, occurrences } = definition;
    if (!capability && !definition.node && !old) {
      this.report.error(name, 'missing-type', `The requirement '${name.text}' names no capability.`);
    }
    // Asking for another capability leaves the parent's choice of node behind.
    const isFinal = isTosca2(name);
    const refined = isFinal || !capability || this.sameCapability(capability, old?.capability) ? old : undefined;
    if (isFinal && old) this.checkRequirementNarrows(definition, old);
    const type = relationship?.type ? this.hierarchy.require('relationship', relationship.type) : old?.relationship;
    return {
      name,
      capability: capability ?? old?.capability,
      node: definition.node ? this.hierarchy.require('node', definition.node) : refined?.node,
      relationship: type,
      refinements: [
        ...(old && (isFinal || old.relationship === type) ? old.refinements : []),
        ...(relationship ? [relationship] : []),
      ],
      filters: [
        ...(isFinal || !definition.nodeFilter ? (refined?.filters ?? []) : []),
        ...(definition.nodeFilter ? [definition.nodeFilter] : []),
      ],
      min: occurrences?.min ?? old?.min ?? (isFinal ? 0 : 1),
      max: occurrences?.max ?? old?.max ?? (isFinal ? Infinity : 1),
    };
  }

  private checkRequirementNarrows(
    { name, capability, node, relationship, occurrences }: Requirement,
    old: RequirementShape,
  ): void {
    const what = `the requirement '${name.text}'`;
    const check = (kind: TypeKind, own: Name | undefined, wider: Type | undefined): void =>
      own && checkNarrows(own, this.hierarchy.find(kind, own), wider, what, this.report);
    check('capability', capability, old.capability && this.hierarchy.find('capability', old.capability));
    check('node', node, old.node);
    check('relationship', relationship?.type, old.relationship);
    if (!occurrences || (occurrences.min >= old.min && occurrences.max <= old.max)) return;
    const message = `The count_range of ${what} must lie within the inherited [${old.min}, ${old.max === Infinity ? 'UNBOUNDED' : old.max}].`;
    this.report.error(occurrences.span, 'bad-refinement', message);
  }

  private sameCapability(a: Name, b: Name | undefined): boolean {
    return b !== undefined && this.hierarchy.find('capability', a) === this.hierarchy.find('capability', b);
  }
}

/** `base` with these named things added or replaced. Shares `base` when there are none. */
export function overlay<Given extends { readonly name: Name }, Item>(
  base: ReadonlyMap<string, Item>,
  given: readonly Given[],
  combine: (given: Given, old: Item | undefined) => Item,
): ReadonlyMap<string, Item> {
  if (given.length === 0) return base;
  return new Map([...base, ...given.map((each) => [each.name.text, combine(each, base.get(each.name.text))] as const)]);
}

export function withAssignments(
  base: ReadonlyMap<string, Assignment>,
  given: readonly Assignment[],
): ReadonlyMap<string, Assignment> {
  return given.length === 0 ? base : new Map([...base, ...given.map((each) => [each.key.text, each] as const)]);
}
