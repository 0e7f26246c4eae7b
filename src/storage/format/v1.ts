/**
 * All that format 1 stores, as JSON. It is released, so nothing here may change, and it imports no in-memory type:
 * a change to one of those must break the conversion in `v1-convert.ts`, not a user's state.
 * A member named `schema` or `tree` is stored once, as a shared part, and is spelt here as it is once read back.
 */

type Pairs<Item> = readonly (readonly [string, Item])[];
type Path = readonly (string | number)[];

interface Marks {
  readonly sensitive?: true;
  readonly authored?: true;
  readonly defaulted?: true;
}

export type ValueV1 = Marks &
  (
    | { readonly kind: 'string' | 'integer' | 'float' | 'boolean'; readonly text: string }
    | { readonly kind: 'list'; readonly items: readonly ValueV1[] }
    | { readonly kind: 'map'; readonly entries: Pairs<ValueV1> }
    | { readonly kind: 'null' }
    | { readonly kind: 'unknown' }
  );

export interface ConstraintV1 {
  readonly operator:
    | 'equal'
    | 'greater_than'
    | 'greater_or_equal'
    | 'less_than'
    | 'less_or_equal'
    | 'in_range'
    | 'valid_values'
    | 'length'
    | 'min_length'
    | 'max_length'
    | 'pattern'
    | 'schema';
  readonly operand: ValueV1;
}

export interface SchemaV1 {
  readonly type:
    | 'any'
    | 'null'
    | 'string'
    | 'integer'
    | 'float'
    | 'boolean'
    | 'timestamp'
    | 'version'
    | 'range'
    | 'scalar-unit.size'
    | 'scalar-unit.time'
    | 'scalar-unit.frequency'
    | 'scalar-unit.bitrate'
    | 'list'
    | 'map'
    | 'record';
  readonly name?: string;
  readonly constraints?: readonly ConstraintV1[];
  readonly entry?: SchemaV1;
  readonly key?: SchemaV1;
  readonly fields?: readonly ParameterV1[];
  readonly immutable?: true;
  readonly computed?: true;
  readonly unordered?: true;
  readonly sensitive?: true;
}

/** A data type's field, or a workflow's input. */
export interface ParameterV1 {
  readonly name: string;
  readonly schema: SchemaV1;
  readonly required: boolean;
  readonly default?: ValueV1;
}

interface SlotV1 {
  readonly name: string;
  readonly capability?: string;
}

export interface ReadV1 extends SlotV1 {
  readonly kind: 'property' | 'attribute';
  readonly instance: string;
}

export type ExpressionV1 =
  | { readonly kind: 'unset' }
  | { readonly kind: 'literal'; readonly value: ValueV1 }
  | { readonly kind: 'list'; readonly items: readonly ExpressionV1[] }
  | { readonly kind: 'map'; readonly entries: Pairs<ExpressionV1> }
  | { readonly kind: 'parameter'; readonly name: string }
  | ReadV1
  | {
      readonly kind: 'call';
      readonly name: 'concat' | 'join' | 'token' | 'pick' | 'sensitive';
      readonly args: readonly ExpressionV1[];
    };

export interface FieldV1 extends SlotV1 {
  readonly expression: ExpressionV1;
  readonly schema: SchemaV1;
  readonly assigned?: true;
  readonly hidden?: true;
  readonly counts?: true;
}

interface FileEntryV1 {
  readonly path: string;
  readonly digest: string;
  readonly executable?: true;
}

export interface FileRefV1 {
  readonly name: string;
  readonly path: string;
  readonly origin?: string;
  readonly digest: string;
  readonly tree: readonly FileEntryV1[];
}

export interface OperationV1 {
  readonly name: string;
  readonly language: 'ansible' | 'bash' | 'python';
  readonly primary: FileRefV1;
  readonly dependencies: readonly FileRefV1[];
  readonly inputs: readonly FieldV1[];
  readonly outputs: readonly {
    readonly output: string;
    readonly instance: string;
    readonly attribute: SlotV1;
    readonly path: Path;
    readonly optional?: true;
  }[];
  readonly timeoutSeconds?: number;
  readonly host?: string;
}

export interface ArtifactV1 {
  readonly name: string;
  readonly file: FileRefV1;
  readonly deployPath?: string;
}

interface SpecBaseV1 {
  readonly id: string;
  readonly name: string;
  readonly type: string;
  readonly namesakes?: readonly string[];
  readonly properties: readonly FieldV1[];
  readonly attributes: readonly FieldV1[];
  readonly operations: readonly OperationV1[];
}

export interface NodeSpecV1 extends SpecBaseV1 {
  readonly kind: 'node';
  readonly role: 'managed' | 'external' | 'substituted';
  readonly host?: string;
  readonly machine?: string;
  readonly after: readonly string[];
  readonly artifacts: readonly ArtifactV1[];
  readonly metadata: Pairs<string>;
  readonly steering: {
    readonly update?: string;
    readonly refresh?: string;
    readonly ignoreChanges?: readonly Path[];
    readonly protect?: true;
    readonly renamedFrom?: string;
  };
}

export interface RelationshipSpecV1 extends SpecBaseV1 {
  readonly kind: 'relationship';
  readonly source: string;
  readonly requirement: string;
  readonly target: string;
}

export type SpecV1 = NodeSpecV1 | RelationshipSpecV1;

interface SlotValueV1 extends SlotV1 {
  readonly value: ValueV1;
}

/** `records/<id>` */
export interface RecordV1 {
  readonly spec: SpecV1;
  readonly stage:
    | 'initial'
    | 'creating'
    | 'created'
    | 'configuring'
    | 'configured'
    | 'starting'
    | 'started'
    | 'stopping'
    | 'deleting'
    | 'binding'
    | 'bound'
    | 'unbinding';
  readonly written: readonly SlotValueV1[];
  readonly seen: readonly {
    readonly read: ReadV1;
    readonly value?: ValueV1;
    readonly stamp?: number;
    readonly applied?: ValueV1;
  }[];
  readonly changedAt: number;
  readonly baseline?: readonly SlotValueV1[];
  readonly restored?: readonly { readonly name: string; readonly path: Path; readonly value?: ValueV1 }[];
  readonly failed?: true;
  readonly built?: true;
  readonly undeploying?: true;
  /** `replace` is a forced replacement. One that a difference calls for is `change`, with `doomed`. */
  readonly due?: 'change' | 'replace';
  readonly doomed?: true;
  readonly owed?: string;
  readonly attempted?: readonly {
    readonly path: Path;
    readonly before: ValueV1 | undefined;
    readonly after: ValueV1 | undefined;
  }[];
  readonly finished?: readonly string[];
  readonly knownHosts?: string;
}

export type ConditionV1 =
  /** `not` holds when none of its clauses does. */
  | { readonly kind: 'and' | 'or' | 'not'; readonly clauses: readonly ConditionV1[] }
  | {
      readonly kind: 'assert';
      readonly subject: ExpressionV1;
      readonly schema: SchemaV1;
      readonly constraints: readonly ConstraintV1[];
    };

interface ArgumentV1 {
  readonly name: string;
  readonly expression: ExpressionV1;
}

export type ActivityV1 =
  | {
      readonly kind: 'call';
      readonly operation: string;
      readonly inputs: readonly ArgumentV1[];
      readonly host?: { readonly machine?: string };
    }
  | { readonly kind: 'set-state'; readonly state: string }
  | { readonly kind: 'delegate'; readonly workflow: 'deploy' | 'undeploy' }
  | { readonly kind: 'inline'; readonly workflow: string; readonly inputs: readonly ArgumentV1[] };

export interface ActionV1 {
  readonly instance: string;
  readonly condition?: ConditionV1;
  readonly activities: readonly ActivityV1[];
}

export interface WorkflowV1 {
  readonly name: string;
  readonly inputs: readonly ParameterV1[];
  readonly preconditions: readonly { readonly instance: string; readonly condition: ConditionV1 }[];
  readonly steps: readonly {
    readonly name: string;
    readonly actions: readonly ActionV1[];
    readonly onSuccess: readonly string[];
    readonly onFailure: readonly string[];
  }[];
}

export interface TriggerV1 {
  readonly name: string;
  readonly event: string;
  readonly policy: string;
  readonly actions: readonly ActionV1[];
}

interface SourceSetV1 {
  readonly kind: 'file' | 'folder' | 'zip';
  readonly origin: string;
  readonly entry: string;
  readonly files: readonly FileEntryV1[];
}

export interface RecipeV1 {
  readonly sources: {
    readonly template: SourceSetV1;
    readonly substitutes: readonly SourceSetV1[];
    readonly inventory?: SourceSetV1;
    readonly downloads: readonly { readonly url: string; readonly digest: string }[];
  };
  readonly rootFile: string;
  readonly inputs: Pairs<ValueV1>;
  readonly settings: { readonly lenient: boolean; readonly allowDangling: boolean; readonly inputsJinja?: boolean };
  readonly home?: string;
  readonly pinned?: true;
}

export interface OutputV1 extends FieldV1 {
  readonly description: string;
}

/** `revisions/<number>` */
export interface RevisionV1 extends RecipeV1 {
  readonly order: readonly string[];
  readonly outputs: readonly OutputV1[];
  readonly workflows: readonly WorkflowV1[];
  readonly triggers: readonly TriggerV1[];
}

/** `runs/<number>` */
export interface RunV1 {
  readonly command: string;
  readonly user: string;
  readonly started: string;
  readonly ended?: string;
  readonly outcome?: 'succeeded' | 'failed' | 'interrupted';
  readonly error?: string;
  readonly revision?: number;
  readonly changes: readonly { readonly id: string; readonly action: string }[];
}

/** The blob `log-<run>-<index>` */
export interface LogV1 {
  readonly instance: string;
  readonly operation: string;
  readonly ok: boolean;
  readonly seconds: number;
  readonly stdout: string;
  readonly stderr: string;
}

interface EncryptionV1 {
  readonly salt: string;
  readonly check: string;
}

/** `header` */
export interface HeaderV1 {
  readonly format: number;
  readonly lineage: string;
  readonly version: string;
  readonly trail: readonly string[];
  readonly encryption?: EncryptionV1;
  readonly revision?: number;
  readonly last?: {
    readonly command: 'deploy' | 'update' | 'undeploy';
    readonly finished: boolean;
    readonly byWorkflow?: true;
  };
}

/** A saved plan's file. */
export interface PlanEnvelopeV1 {
  readonly opera_plan: number;
  readonly encryption?: EncryptionV1;
  /** Of `body`, in hex. */
  readonly sha256: string;
  /** The JSON of a `PlanBodyV1`, sealed if there is `encryption`. */
  readonly body: string;
}

export interface PlanBodyV1 {
  readonly stateVersion: string;
  readonly deployment?: string;
  readonly revision?: RecipeV1;
  readonly contents: Readonly<Record<string, string>>;
  readonly steering: {
    readonly targets?: readonly string[];
    readonly replace?: readonly string[];
    readonly onImmutable?: 'replace' | 'error' | 'warn' | 'ignore';
  };
  readonly changes: readonly string[];
}
