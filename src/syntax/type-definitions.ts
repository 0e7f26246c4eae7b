import type { ComparisonName } from '../values/expression.js';
import type { MapEntry, ScalarNode, Span, TreeNode } from './tree.js';

/** A name where it is written. `name.source` tells which file that is. */
export type Name = ScalarNode;

/** A name with a value that is still YAML: it may be null, and may hold function calls at any depth. */
export type Assignment = MapEntry;

/** A file or folder, already resolved against the file and repository that name it. See `FileTable`. */
export interface FileReference {
  /** As written. In an implementation it may instead be the name of one of the node's artifacts. */
  readonly name: Name;
  /** The same for all references to one file. For a remote file, its URL. */
  readonly key: string;
}

/** `[min, max]`, with `Infinity` for UNBOUNDED. `min <= max`. */
export interface Occurrences {
  readonly min: number;
  readonly max: number;
  readonly span: Span;
}

export interface ConstraintClause {
  readonly operator: ComparisonName | 'schema';
  /** A list for `valid_values` and a list of two for `in_range`. */
  readonly operand: TreeNode;
  readonly span: Span;
}

/** The type of a value. `type` is unset where it is inherited or left open. */
export interface SchemaDefinition {
  readonly type?: Name;
  readonly constraints: readonly ConstraintClause[];
  /** A boolean expression over `$value`. */
  readonly validation?: TreeNode;
  readonly keySchema?: SchemaDefinition;
  readonly entrySchema?: SchemaDefinition;
}

/**
 * A property, attribute, input or output, or a refinement of one.
 * A bare value in place of a definition is its `default` for a property or attribute, and else its `value`.
 */
export interface ParameterDefinition extends SchemaDefinition {
  readonly name: Name;
  readonly description?: string;
  readonly required?: boolean;
  readonly default?: TreeNode;
  readonly value?: TreeNode;
  readonly status?: string;
  readonly metadata: readonly Assignment[];
}

export interface ArtifactDefinition {
  readonly name: Name;
  /** Unset in the short form. */
  readonly type?: Name;
  readonly file: FileReference;
  /** Already applied to `file`, and reported if unknown. */
  readonly repository?: Name;
  readonly deployPath?: TreeNode;
  readonly checksum?: Name;
  readonly checksumAlgorithm?: Name;
  readonly properties: readonly Assignment[];
}

/** A path or an artifact's name (both in `file`), or an artifact defined in place (`inline`). */
export interface ImplementationFile {
  readonly file: FileReference;
  readonly inline?: ArtifactDefinition;
}

export interface Implementation {
  readonly primary?: ImplementationFile;
  readonly dependencies: readonly ImplementationFile[];
  readonly timeoutSeconds?: number;
  /** SELF, HOST, SOURCE, TARGET or ORCHESTRATOR. */
  readonly operationHost?: Name;
}

/** `name: [SELF, attribute, …]`. The target is empty when the output is only declared. */
export interface OutputDefinition {
  readonly name: Name;
  readonly target: readonly Name[];
}

/** An operation or a notification. In a template, each input has only a `value`. */
export interface OperationDefinition {
  readonly name: Name;
  readonly implementation?: Implementation;
  readonly inputs: readonly ParameterDefinition[];
  readonly outputs: readonly OutputDefinition[];
}

export interface InterfaceBody {
  readonly inputs: readonly ParameterDefinition[];
  /** Whether written under `operations` or beside it. */
  readonly operations: readonly OperationDefinition[];
  readonly notifications: readonly OperationDefinition[];
}

/** An interface of a type or of a template. */
export interface InterfaceDefinition extends InterfaceBody {
  readonly name: Name;
  readonly type?: Name;
}

export interface CapabilityDefinition {
  readonly name: Name;
  readonly type?: Name;
  readonly properties: readonly ParameterDefinition[];
  readonly attributes: readonly ParameterDefinition[];
  readonly validSourceTypes?: readonly Name[];
  readonly validRelationshipTypes?: readonly Name[];
  readonly occurrences?: Occurrences;
}

/** The `relationship` of a requirement. In an assignment, `type` may also name a relationship template. */
export interface RelationshipUse {
  readonly type?: Name;
  readonly properties: readonly Assignment[];
  readonly attributes: readonly Assignment[];
  readonly interfaces: readonly InterfaceDefinition[];
  /** A TOSCA 2.0 definition refines the relationship's fields, where 1.x gives them values. */
  readonly refines?: Pick<TypeDefinition, 'properties' | 'attributes'>;
}

/** A filter or condition that is one boolean expression. */
export interface Predicate {
  readonly kind: 'predicate';
  readonly span: TreeNode;
  /** What `SELF` is: the node that is tested, or the relationship that would end at it. */
  readonly self: 'node' | 'relationship';
}

export type Filter = NodeFilter | Predicate;

export interface PropertyFilter {
  readonly name: Name;
  /** A bare value is an `equal` clause. */
  readonly constraints: readonly ConstraintClause[];
}

export interface NodeFilter {
  readonly kind: 'fields';
  readonly span: Span;
  readonly properties: readonly PropertyFilter[];
  readonly attributes: readonly PropertyFilter[];
  /** Each by a capability's name or type. */
  readonly capabilities: readonly {
    readonly name: Name;
    readonly properties: readonly PropertyFilter[];
    readonly attributes: readonly PropertyFilter[];
  }[];
}

/** How a TOSCA 2.0 assignment chooses its targets. Each instance of the source works these values out for itself. */
export interface TargetDemand {
  /** Default: one. */
  readonly count?: TreeNode;
  /** Which instance of the named template. */
  readonly index?: TreeNode;
  readonly optional: boolean;
  readonly allocation: readonly Assignment[];
  /** Where targets are sought, in this order: `internal` is the topology, and `external` the inventory. */
  readonly places: readonly string[];
}

/** A requirement's definition (short form: `capability`) or assignment (short form: `node`). */
export interface Requirement {
  readonly name: Name;
  readonly capability?: Name;
  readonly node?: Name;
  readonly relationship?: RelationshipUse;
  readonly nodeFilter?: Filter;
  readonly demand?: TargetDemand;
  readonly occurrences?: Occurrences;
}

export type ConditionClause =
  | Predicate

  /** A list of clauses is an `and`. `not` holds when none of its clauses does. */
  | { readonly kind: 'and' | 'or' | 'not'; readonly clauses: readonly ConditionClause[] }
  | { readonly kind: 'assert'; readonly attribute: Name; readonly constraints: readonly ConstraintClause[] };

export interface ActivityDefinition {
  readonly kind: 'call_operation' | 'set_state' | 'delegate' | 'inline';
  /** `Interface.operation`, a state or a workflow. */
  readonly name: Name;
  readonly inputs: readonly Assignment[];
}

export interface TriggerDefinition {
  readonly name: Name;
  readonly event?: Name;
  readonly targetFilter?: { readonly node?: Name; readonly requirement?: Name; readonly capability?: Name };
  readonly condition?: ConditionClause;
  readonly activities: readonly ActivityDefinition[];
}

export interface SignatureDefinition {
  readonly required: readonly SchemaDefinition[];
  readonly optional: readonly SchemaDefinition[];
  /** The last argument may be repeated. */
  readonly variadic: boolean;
  readonly result?: SchemaDefinition;
}

/** A custom function. Its implementation is never run, and so is not kept. */
export interface FunctionDefinition {
  readonly name: Name;
  readonly signatures: readonly SignatureDefinition[];
}

/** What a data type says of its units. */
export interface UnitsDefinition {
  /** The first keyname that only a scalar type may have. */
  readonly span: Span;
  readonly dataType?: Name;
  readonly units: readonly Assignment[];
  readonly prefixes: readonly Assignment[];
  readonly canonicalUnit?: Name;
}

export type TypeKind = 'artifact' | 'data' | 'capability' | 'interface' | 'relationship' | 'node' | 'group' | 'policy';

/**
 * A type of any kind; the sections that its kind lacks are empty. Only a data type uses `SchemaDefinition`'s
 * fields (never `type`: see `derivedFrom`), and only an interface type uses `InterfaceBody`'s.
 */
export interface TypeDefinition extends SchemaDefinition, InterfaceBody {
  readonly kind: TypeKind;
  readonly name: Name;
  /** Other names of a normative type: `Compute`, `tosca:Compute` and older spellings. A user's own type hides one. */
  readonly aliases: readonly string[];
  /** Unset for `tosca.entity.Root` too. */
  readonly derivedFrom?: Name;
  readonly metadata: readonly Assignment[];
  readonly properties: readonly ParameterDefinition[];
  readonly attributes: readonly ParameterDefinition[];
  readonly capabilities: readonly CapabilityDefinition[];
  readonly requirements: readonly Requirement[];
  readonly interfaces: readonly InterfaceDefinition[];
  readonly artifacts: readonly ArtifactDefinition[];
  readonly triggers: readonly TriggerDefinition[];
  readonly fileExtensions?: readonly string[];
  readonly units?: UnitsDefinition;
  /** Of a capability type. */
  readonly validRelationshipTypes?: readonly Name[];
  /** Of a relationship type. */
  readonly validTargetNodeTypes?: readonly Name[];
  /** Of a capability or relationship type: node types. */
  readonly validSourceTypes?: readonly Name[];
  /** Of a relationship type: capability types. */
  readonly validTargetTypes?: readonly Name[];
  /** Of a group type: node types. */
  readonly members?: readonly Name[];
  /** Of a policy type: node or group types. */
  readonly targets?: readonly Name[];
}
