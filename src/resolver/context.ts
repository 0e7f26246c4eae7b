import type { Budget } from '../diagnostics/budget.js';
import type { Expression } from '../model/expression.js';
import type {
  ArtifactDefinition,
  Assignment,
  Definitions,
  Document,
  Filter,
  Name,
  NodeTemplate,
  SubstitutionMappings,
  TargetDemand,
  TopologyTemplate,
  TriggerDefinition,
} from '../syntax/definitions.js';
import type { Span } from '../syntax/tree.js';
import type { Schema } from '../values/schema.js';
import type { Value } from '../values/value.js';
import type { Subject } from './expressions/typing.js';
import type { DeployedBindings } from './instances/deployed-bindings.js';
import type { ResolveOptions } from './options.js';
import type { Reporter } from './report.js';
import type { SecretInputs } from './secret-inputs.js';
import type { SharedParts } from './shared-parts.js';
import type { Type } from './types/hierarchy.js';
import type { Interfaces } from './types/interfaces.js';
import type { Declaration, Declarations } from './types/schemas.js';
import type { Bounds, RequirementShape, Shape, TypeSystem } from './types/shapes.js';

// The resolver's working model. Passes fill in the mutable parts; none of it leaves the resolver.

export type SlotKind = 'property' | 'attribute';

export type Assigned = Readonly<Record<SlotKind, ReadonlyMap<string, Assignment>>>;

/** A template of any kind, joined with its type. */
export interface Entity {
  /** "'web'", or "the relationship of 'web'" */
  readonly label: string;
  readonly name: Name;
  readonly scope: TopologyScope;
  readonly type?: Type;
  readonly shape: Shape;
  readonly assigned: Assigned;
  readonly capabilities?: ReadonlyMap<string, Assigned & { readonly capacity?: number }>;
  readonly interfaces: Interfaces;
}

export interface NodeEntity extends Entity {
  readonly template: NodeTemplate;
  readonly artifacts: ReadonlyMap<string, ArtifactDefinition>;
  selects: boolean;
  /** Instance 0, which stands in for them all until they are counted, and is checked even if there are none. */
  readonly first: Instance;
  /** For a `select` node, the instances that it stands for. */
  instances: readonly Instance[];
  placed: boolean;
  /** It has a count, or may have several hosts. */
  scales?: boolean;
  /** Its count comes from an input that `validate` was not given. */
  countUnknown?: boolean;
  uses: readonly RequirementUse[];
  /** Properties that take their value from the node that this one's topology substitutes. */
  fed?: Map<string, Expression>;
}

export interface RelationshipEntity extends Entity {
  /** The links of the relationship template that it is, or is made from. */
  readonly links?: Link[];
}

export interface GroupEntity extends Entity {
  readonly members: readonly NodeEntity[];
}

export interface PolicyEntity extends Entity {
  readonly targets: readonly NodeEntity[];
  readonly triggers: readonly TriggerDefinition[];
}

export interface Input {
  readonly declaration: Declaration;
  readonly ephemeral: boolean;
  supplied?: Value;
  /** The property that gives it its value, in a topology that substitutes a node. */
  fed?: Expression;
  used?: boolean;
}

/** One topology: the main one, the inventory, or the one inside an instance of a substituted node. */
export interface TopologyScope {
  readonly role: 'main' | 'inner' | 'inventory';
  /** The file that defines it, whose imports may add to it. */
  readonly document: Document;
  readonly parts: readonly TopologyTemplate[];
  readonly outer?: Instance;
  /** What its instances' ids start with. */
  readonly prefix: string;
  readonly mappings?: SubstitutionMappings;
  readonly inputs: Map<string, Input>;
  readonly nodes: Map<string, NodeEntity>;
  readonly relationships: Map<string, RelationshipEntity>;
  /** Relationships that a template says nothing about but their type, which all its nodes share. */
  readonly plainRelationships: Map<RequirementShape, Map<Type | undefined, RelationshipEntity>>;
  readonly groups: Map<string, GroupEntity>;
  readonly policies: Map<string, PolicyEntity>;
}

/** One requirement of a node template, assigned or implied by its type. */
export interface RequirementUse {
  readonly name: string;
  readonly span: Span;
  readonly definition: RequirementShape;
  /** The template that it names, unless that is a `select` node. */
  readonly named?: NodeEntity;
  /** The targets that the substituted node around it has chosen, and that node. */
  readonly handedDown?: { readonly from: Instance; readonly choices: readonly Choice[] };
  /** What its messages say it asks for. */
  readonly wanted?: string;
  readonly types: readonly Type[];
  readonly capability?: Name;
  readonly filters: readonly Filter[];
  /** The `select` node that it names, if the substituted node around it says what that stands for. */
  readonly among?: NodeEntity;
  /** Of a TOSCA 2.0 assignment, from which each instance works out its own bounds. */
  readonly demand?: TargetDemand;
  /** Unset for all the instances of a named template. */
  readonly bounds?: Bounds;
  readonly relationship: RelationshipEntity;
  /** Its targets decide where instances are placed, and how many. In TOSCA 2.0 a host is bound like any other target. */
  readonly hosts: boolean;
  /** Left unbound without a further report: it is at fault, or is for an outer node to fulfil. */
  readonly open?: boolean;
}

/** A target for a requirement, before any substitution moves it inwards. */
export interface Choice {
  readonly use: RequirementUse;
  readonly target: Instance;
  readonly capability?: string;
  link?: Link;
}

export interface Instance {
  readonly kind: 'node';
  readonly id: string;
  readonly index: number;
  readonly entity: NodeEntity;
  readonly choices: Choice[];
  host?: Choice;
  /** The topology that substitutes it. */
  inner?: TopologyScope;
  renamedFrom?: string;
  /** How many relationships end at each capability that has a limit. */
  loads?: Map<string, number>;
  /** What relationships have taken of its capabilities' properties, by `slotName`. */
  allocated?: Map<string, Value>;
}

export interface Link {
  readonly kind: 'relationship';
  readonly id: string;
  readonly entity: RelationshipEntity;
  readonly source: Instance;
  readonly target: Instance;
  readonly choice: Choice;
}

export type InstanceOrLink = Instance | Link;

export interface Check {
  readonly expression: Expression;
  readonly schema: Schema;
  readonly subject: Subject;
  /** Validation clauses that read other values, to be applied in place of the schema's constraints. */
  readonly clauses?: readonly Expression[];
}

/** An expression with the type of what it gives. */
export interface Bound {
  readonly expression: Expression;
  readonly schema: Schema;
  /** For the value of one instance where there could be several: the list of that one. */
  readonly asList?: Bound;
}

/** What binding remembers. Values that are needed before all instances exist use one that is thrown away. */
export interface BindingCache {
  readonly checks: Check[];
  /** Inputs and the properties of policies and groups. An entry is unset while it is being bound. */
  readonly folded: Map<object, Map<string, Bound | undefined>>;
  readonly hostReads: Map<string, Bound | undefined>;
  /** The nodes of the inventory, and the policies, that something uses. */
  readonly used: Set<Instance | Entity>;
  /** For `get_operation_output`: the outputs that are read, by instance and operation. */
  readonly operationOutputs: Map<InstanceOrLink, Map<string, Set<string>>>;
  readonly neededUrls: Set<string>;
  /** The relationships of a scope's nodes, by their targets. */
  readonly incoming: Map<TopologyScope, Map<Instance, Link[]>>;
  depth: number;
}

export interface Context {
  readonly definitions: Definitions;
  readonly options: ResolveOptions;
  readonly report: Reporter;
  readonly budget: Budget;
  readonly types: TypeSystem;
  readonly deployed: DeployedBindings;
  readonly instances: Map<string, Instance>;
  readonly inventory?: TopologyScope;
  readonly bindingCache: BindingCache;
  readonly shared: SharedParts;
  /** What an earlier resolution found out about inputs, and what this one finds. */
  readonly secretInputs: { readonly known: SecretInputs; readonly found: SecretInputs };
}

/** The place of a value, which gives its functions their meaning. */
export interface Site {
  readonly context: Context;
  /** Unset in a type that is checked by itself, where every call is unknown. */
  readonly scope?: TopologyScope;
  /** `any` in a relationship template that nothing uses. */
  readonly self?: InstanceOrLink | 'any';
  /** In a policy or group, `SELF` means it first. */
  readonly owner?: Entity;
  /** The inputs of the workflow. */
  readonly parameters?: Declarations;
  /** In a validation clause, the type of `$value`. */
  readonly tested?: Schema;
  /** For a relationship that is still to be bound. */
  readonly relationshipIndex?: number;
  /** In a filter, told of what a candidate lacks, which is then no error. */
  readonly onLacking?: (what: string) => void;
  /** Told of each artifact that `get_artifact` names. */
  readonly onArtifact?: (artifact: ArtifactDefinition, node: Instance) => void;
}

export function newBindingCache(): BindingCache {
  return {
    checks: [],
    folded: new Map(),
    hostReads: new Map(),
    used: new Set(),
    operationOutputs: new Map(),
    neededUrls: new Set(),
    incoming: new Map(),
    depth: 0,
  };
}

export function siteOf(instanceOrLink: InstanceOrLink, context: Context): Site {
  return { context, scope: instanceOrLink.entity.scope, self: instanceOrLink };
}

/** Its type is unknown, which has been reported, so nothing that it seems to lack is worth reporting. */
export function isOpaque({ type }: Entity): boolean {
  return !type || type.broken;
}

/** Whether a requirement may have several targets, although it may have only one just now. */
export function bindsSeveral({ bounds, named }: RequirementUse): boolean {
  return bounds ? bounds.max > 1 : named?.scales === true;
}

/** A choice's relationship. One that is not made yet, or is handed down, has no id. */
export function linkOf(source: Instance, choice: Choice): Link {
  return (
    choice.link ?? {
      kind: 'relationship',
      id: '',
      entity: choice.use.relationship,
      source,
      target: choice.target,
      choice,
    }
  );
}
