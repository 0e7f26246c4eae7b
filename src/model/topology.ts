import type { Schema } from '../values/schema.js';
import type { Entries, Path, Scalar } from '../values/value.js';
import type { Expression, Slot } from './expression.js';
import type { InventoryEntry, ProjectUse } from './project.js';
import type { FileRef } from './sources.js';
import type { Trigger, Workflow } from './workflow.js';

// Everything here is stored with the state, as JSON: changing a shape needs a new state format version.

/** A property, attribute, input or output. Every declared one is listed, unset or not. */
export interface Field extends Slot {
  readonly expression: Expression;
  readonly schema: Schema;
  /** The template gives the value, not a default. */
  readonly assigned?: true;
  /** An attribute that only backs `get_operation_output`, and is left out of the instance's file. */
  readonly hidden?: true;
  /** It says how many instances there are, which is no change to any one of them. */
  readonly counts?: true;
}

/** Sends one result of an operation to an attribute, or to a part of one. */
export interface OutputMapping {
  readonly output: string;
  readonly instance: string;
  readonly attribute: Slot;
  readonly path: Path;
  /** The result may be missing, and still sets the attribute of its own name. */
  readonly optional?: true;
}

export type Language = 'ansible' | 'bash' | 'python';

/** An operation that has an implementation, with inheritance flattened. */
export interface Operation {
  /** `Interface.operation`. The normative interfaces are always `Standard` and `Configure`. */
  readonly name: string;
  readonly language: Language;
  readonly primary: FileRef;
  readonly dependencies: readonly FileRef[];
  readonly inputs: readonly Field[];
  readonly outputs: readonly OutputMapping[];
  readonly timeoutSeconds?: number;
  /** The Compute instance at whose address it runs. Without one it runs on localhost. */
  readonly host?: string;
  /** Set if its playbook lies in an Ansible project. */
  readonly project?: ProjectUse;
}

export interface Artifact {
  readonly name: string;
  readonly file: FileRef;
  /** Where it is copied on the node's host, before the node is created. */
  readonly deployPath?: Scalar;
}

interface SpecBase {
  readonly id: string;
  /** `tosca_name`: the template's name. */
  readonly name: string;
  /** The type's full name, after the prefix of its import if it has one. */
  readonly type: string;
  /** The template's other types whose names differ from it only in that prefix. */
  readonly namesakes?: readonly string[];
  /** Its own first, in declaration order, and then its capabilities'. */
  readonly properties: readonly Field[];
  /** Likewise, and without `tosca_id`, `tosca_name` and `state`. */
  readonly attributes: readonly Field[];
  readonly operations: readonly Operation[];
}

/** How many more times a failed operation is tried, and the wait before each. */
export interface Retries {
  readonly count: number;
  readonly delaySeconds: number;
}

/** What an edit to the files of `create`, `configure` or `start` does. */
export type OnEdit = 'rerun' | 'change' | 'record';

/** The `opera.*` metadata. */
export interface Steering {
  /** Names one of the node's operations, as do `refresh` and `check`. */
  readonly update?: string;
  readonly refresh?: string;
  /** As plans print them, such as `properties.size`. */
  readonly ignoreChanges?: readonly Path[];
  readonly protect?: true;
  readonly onEdit?: OnEdit;
  readonly check?: string;
  /** How many of its template's running instances are changed at a time. */
  readonly batch?: { readonly size: number; readonly unit: 'instances' | 'percent' };
  readonly createBeforeDestroy?: true;
  readonly retain?: true;
  /** Also for the operations of the relationships from it. */
  readonly retries?: Retries;
  /** The id that this instance had under the template's old name. */
  readonly renamedFrom?: string;
}

/** One wanted node instance. */
export interface NodeSpec extends SpecBase {
  readonly kind: 'node';
  /** An `external` node comes from an inventory; a `substituted` one fronts the nodes inside it. Neither has operations. */
  readonly role: 'managed' | 'external' | 'substituted';
  /** The instance that it is directly hosted on. */
  readonly host?: string;
  /** The nearest Compute instance down its chain of hosts. */
  readonly machine?: string;
  /** Instances that it must follow although no relationship says so, as substitution needs. */
  readonly after: readonly string[];
  readonly artifacts: readonly Artifact[];
  readonly metadata: Entries<string>;
  readonly steering: Steering;
  /** Set if the template has an Ansible project. */
  readonly inventory?: InventoryEntry;
}

/** What the resolver needs to know of a node that is deployed already. */
export type DeployedNode = Pick<NodeSpec, 'id' | 'role'>;

/** Which target a source's requirement is bound to. */
export interface Binding {
  /** `<source>--<target>`, with a suffix for each further relationship between the same two. */
  readonly id: string;
  readonly source: string;
  readonly requirement: string;
  readonly target: string;
}

export interface RelationshipSpec extends SpecBase, Binding {
  readonly kind: 'relationship';
}

export type Spec = NodeSpec | RelationshipSpec;

export interface Output extends Field {
  readonly description: string;
}

/** What a topology offers besides its instances. */
export interface Behaviour {
  readonly outputs: readonly Output[];
  readonly workflows: readonly Workflow[];
  readonly triggers: readonly Trigger[];
}

/** The wanted instance graph, in declaration order. It has no cycle of requirements or of reads. */
export interface Topology extends Behaviour {
  readonly nodes: readonly NodeSpec[];
  readonly relationships: readonly RelationshipSpec[];
  /** The inputs that were supplied, typed and marked. Defaults are left out. */
  readonly inputs: Entries;
  /** The names of the inputs that are left out of those and of all specs, if there are any. */
  readonly ephemeral?: readonly string[];
  /** By `operationKey`, the operations that do not run on the usual node's machine: on this node's, or else on localhost. */
  readonly operationOwners?: ReadonlyMap<string, string | undefined>;
}

/** Whether a host's inventory variable of this name is a secret, marked or not. */
export const isPasswordVariable = (name: string): boolean => /^ansible_(.*_)?pass(word|phrase)?$/.test(name);
