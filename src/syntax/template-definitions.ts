import type { Span, TreeNode } from './tree.js';
import type {
  ActivityDefinition,
  ArtifactDefinition,
  Assignment,
  ConditionClause,
  Filter,
  InterfaceDefinition,
  Name,
  Occurrences,
  ParameterDefinition,
  Predicate,
  Requirement,
  TriggerDefinition,
} from './type-definitions.js';

/** What node templates, relationship templates, groups and policies share. `copy` is already applied. */
export interface EntityTemplate {
  readonly name: Name;
  /** Unset only after a reported error: the name exists, but nothing more can be checked. */
  readonly type?: Name;
  readonly metadata: readonly Assignment[];
  readonly properties: readonly Assignment[];
  /** The long form, `{description, value}`, is already reduced to its value. */
  readonly attributes: readonly Assignment[];
  readonly interfaces: readonly InterfaceDefinition[];
}

export interface CapabilityAssignment {
  readonly name: Name;
  readonly properties: readonly Assignment[];
  readonly attributes: readonly Assignment[];
  readonly occurrences?: Occurrences;
}

export interface NodeTemplate extends EntityTemplate {
  /** `selectable` and `substitutable` are spelt `select` and `substitute`. Others are as written. */
  readonly directives: readonly Name[];
  readonly capabilities: readonly CapabilityAssignment[];
  readonly requirements: readonly Requirement[];
  readonly artifacts: readonly ArtifactDefinition[];
  readonly nodeFilter?: Filter;
  readonly occurrences?: Occurrences;
  readonly instanceCount?: TreeNode;
}

export interface GroupDefinition extends EntityTemplate {
  readonly members: readonly Name[];
}

export interface PolicyDefinition extends EntityTemplate {
  readonly targets: readonly Name[];
  readonly triggers: readonly TriggerDefinition[];
}

export interface StepDefinition {
  readonly name: Name;
  /** A node template or a group. */
  readonly target: Name;
  /** One of the target's requirements. */
  readonly targetRelationship?: Name;
  readonly operationHost?: Name;
  readonly filter?: ConditionClause;
  readonly activities: readonly ActivityDefinition[];
  readonly onSuccess: readonly Name[];
  readonly onFailure: readonly Name[];
}

export interface WorkflowDefinition {
  readonly name: Name;
  readonly inputs: readonly ParameterDefinition[];
  readonly preconditions: readonly {
    readonly target: Name;
    readonly targetRelationship?: Name;
    readonly condition?: ConditionClause;
  }[];
  /** About no one node. */
  readonly precondition?: Predicate;
  readonly steps: readonly StepDefinition[];
}

/** One line of a substitution mapping, such as `port: [input]` or `endpoint: [node, capability]`. */
export interface Mapping {
  readonly name: Name;
  /** Empty when a value is given instead. A lone name, as in `port: input`, is a list of one. */
  readonly target: readonly Name[];
  /** For a property or attribute that is not the node's own: whose it is. */
  readonly owner?:
    { readonly kind: 'capability'; readonly name: Name } | { readonly kind: 'relationship'; readonly read: TreeNode };
  /** For a requirement: which of its targets, counted from 0 and without `to`. Default: all. */
  readonly share?: { readonly from: number; readonly to: number };
  /** For a property: a fixed value, in place of a target. */
  readonly value?: TreeNode;
  /** For a capability or requirement: assignments, in place of a target. */
  readonly properties: readonly Assignment[];
  readonly attributes: readonly Assignment[];
}

export interface SubstitutionMappings {
  readonly nodeType: Name;
  readonly filter?: Filter;
  readonly properties: readonly Mapping[];
  readonly attributes: readonly Mapping[];
  readonly capabilities: readonly Mapping[];
  readonly requirements: readonly Mapping[];
  /** For each interface, its operations, each with the workflow that stands for it. */
  readonly interfaces: readonly {
    readonly name: Name;
    readonly operations: readonly { readonly name: Name; readonly workflow: Name }[];
  }[];
}

export interface TopologyTemplate {
  /** The `topology_template` or `service_template` key. */
  readonly span: Span;
  readonly inputs: readonly ParameterDefinition[];
  readonly nodes: readonly NodeTemplate[];
  readonly relationships: readonly EntityTemplate[];
  readonly groups: readonly GroupDefinition[];
  readonly policies: readonly PolicyDefinition[];
  readonly outputs: readonly ParameterDefinition[];
  readonly workflows: readonly WorkflowDefinition[];
  readonly substitution?: SubstitutionMappings;
}
