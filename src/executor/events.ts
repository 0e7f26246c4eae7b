import type { Diagnostic } from '../diagnostics/diagnostic.js';
import type { Doing } from '../planner/tasks/task.js';
import type { OperationLog } from '../storage/documents.js';
import type { Entries } from '../values/value.js';

interface OnOperation {
  readonly worker: number;
  readonly instance: string;
  /** `Interface.operation` */
  readonly operation: string;
}

/** What happens in a run. No event holds a secret. */
export type ExecutionEvent =
  /** A run has several rounds if some changes wait for values that others produce. */
  | { readonly type: 'round-started'; readonly operations: number }
  | {
      readonly type: 'instance-started' | 'instance-finished';
      readonly worker: number;
      readonly instance: string;
      readonly doing: Doing;
    }
  | {
      readonly type: 'trigger-started' | 'trigger-finished';
      readonly worker: number;
      readonly trigger: string;
      readonly event: string;
    }
  | (OnOperation & { readonly type: 'operation-started'; readonly inputs: Entries })
  | (OnOperation & { readonly type: 'task-started'; readonly task: string })
  | (OnOperation & OperationLog & { readonly type: 'operation-finished' })
  /** Follows a try that failed, if `opera.retries` allows another. */
  | (OnOperation & {
      readonly type: 'operation-retrying';
      readonly nextTry: number;
      readonly tries: number;
      readonly delaySeconds: number;
      readonly cause: string;
    })
  | { readonly type: 'warning'; readonly diagnostic: Diagnostic };
