/** Format 2's specs, outputs, workflows and triggers. */
import type { FileRefV1, NodeSpecV1, OperationV1 } from './v1.js';
import type { ExpressionV2, Pairs, ParameterV2, PathV2, SchemaV2, SlotV2, ValueV2 } from './v2-values.js';

interface FieldV2 extends SlotV2 {
  readonly expression: ExpressionV2;
  readonly schema: SchemaV2;
  readonly assigned?: true;
  readonly hidden?: true;
  readonly counts?: true;
}

export interface FileEntryV2 {
  readonly path: string;
  readonly digest: string;
  readonly executable?: true;
  readonly private?: true;
}

interface FileRefV2 extends Omit<FileRefV1, 'tree'> {
  readonly tree: readonly FileEntryV2[];
}

interface ProjectUseV2 {
  readonly folder: FileRefV2;
  readonly uses: readonly FileRefV2[];
  readonly playbook: string;
  readonly groups: readonly string[];
  readonly variableFolders: readonly string[];
  readonly linked: readonly string[];
  readonly vaults: readonly { readonly path: string; readonly required: boolean }[];
}

interface OperationV2 extends Omit<OperationV1, 'inputs' | 'primary' | 'dependencies'> {
  readonly primary: FileRefV2;
  readonly dependencies: readonly FileRefV2[];
  readonly inputs: readonly FieldV2[];
  readonly project?: ProjectUseV2;
}

interface ArtifactV2 {
  readonly name: string;
  readonly file: FileRefV2;
  readonly deployPath?: Extract<ValueV2, { text: string }>;
}

interface SpecBaseV2 {
  readonly id: string;
  readonly name: string;
  readonly type: string;
  readonly namesakes?: readonly string[];
  readonly properties: readonly FieldV2[];
  readonly attributes: readonly FieldV2[];
  readonly operations: readonly OperationV2[];
}

interface SteeringV2 {
  readonly update?: string;
  readonly refresh?: string;
  readonly ignoreChanges?: readonly PathV2[];
  readonly protect?: true;
  readonly onEdit?: 'rerun' | 'change' | 'record';
  readonly check?: string;
  readonly batch?: { readonly size: number; readonly unit: 'instances' | 'percent' };
  readonly createBeforeDestroy?: true;
  readonly retain?: true;
  readonly retries?: { readonly count: number; readonly delaySeconds: number };
  readonly renamedFrom?: string;
}

interface NodeSpecV2 extends SpecBaseV2 {
  readonly kind: 'node';
  readonly role: NodeSpecV1['role'];
  readonly host?: string;
  readonly machine?: string;
  readonly after: readonly string[];
  readonly artifacts: readonly ArtifactV2[];
  readonly metadata: Pairs<string>;
  readonly steering: SteeringV2;
  readonly inventory?: { readonly isHost: boolean; readonly groups: readonly string[] };
}

interface RelationshipSpecV2 extends SpecBaseV2 {
  readonly kind: 'relationship';
  readonly source: string;
  readonly requirement: string;
  readonly target: string;
}

export type SpecV2 = NodeSpecV2 | RelationshipSpecV2;

export interface OutputV2 extends FieldV2 {
  readonly description: string;
}

interface ArgumentV2 {
  readonly name: string;
  readonly expression: ExpressionV2;
}

type ActivityV2 =
  | {
      readonly kind: 'call';
      readonly operation: string;
      readonly inputs: readonly ArgumentV2[];
      readonly host?: { readonly machine?: string };
    }
  | { readonly kind: 'set-state'; readonly state: string }
  | { readonly kind: 'delegate'; readonly workflow: 'deploy' | 'undeploy' }
  | { readonly kind: 'inline'; readonly workflow: string; readonly inputs: readonly ArgumentV2[] };

interface ActionV2 {
  readonly instance: string;
  readonly condition?: ExpressionV2;
  readonly activities: readonly ActivityV2[];
}

export interface WorkflowV2 {
  readonly name: string;
  readonly inputs: readonly ParameterV2[];
  readonly preconditions: readonly { readonly instance?: string; readonly condition: ExpressionV2 }[];
  readonly steps: readonly {
    readonly name: string;
    readonly actions: readonly ActionV2[];
    readonly onSuccess: readonly string[];
    readonly onFailure: readonly string[];
  }[];
}

export interface TriggerV2 {
  readonly name: string;
  readonly event: string;
  readonly policy: string;
  readonly actions: readonly ActionV2[];
}
