import type { Schema } from '../values/schema.js';
import type { Value } from '../values/value.js';
import type { Expression } from './expression.js';

/** A boolean expression. */
export type Condition = Expression;

export interface Argument {
  readonly name: string;
  readonly expression: Expression;
}

export type Activity =
  | {
      readonly kind: 'call';
      /** `Interface.operation`. If the instance does not implement it, nothing runs. */
      readonly operation: string;
      /** Override the operation's own inputs. */
      readonly inputs: readonly Argument[];
      /** Overrides the operation's own host, from the step's `operation_host`. */
      readonly host?: { readonly machine?: string };
    }
  | { readonly kind: 'set-state'; readonly state: string }
  /** Hands the node to the orchestrator's own lifecycle. */
  | { readonly kind: 'delegate'; readonly workflow: 'deploy' | 'undeploy' }
  | { readonly kind: 'inline'; readonly workflow: string; readonly inputs: readonly Argument[] };

/** What a step or trigger does on one node or relationship instance. Groups are already expanded. */
export interface Action {
  readonly instance: string;
  readonly condition?: Condition;
  readonly activities: readonly Activity[];
}

export interface WorkflowStep {
  readonly name: string;
  readonly actions: readonly Action[];
  readonly onSuccess: readonly string[];
  readonly onFailure: readonly string[];
}

export interface Parameter {
  readonly name: string;
  readonly schema: Schema;
  readonly required: boolean;
  readonly default?: Value;
}

/** Neither its steps nor the workflows that it inlines form a cycle. */
export interface Workflow {
  readonly name: string;
  readonly inputs: readonly Parameter[];
  /** One of TOSCA 2.0 is about no one instance. */
  readonly preconditions: readonly { readonly instance?: string; readonly condition: Condition }[];
  readonly steps: readonly WorkflowStep[];
}

export interface Trigger {
  readonly name: string;
  readonly event: string;
  readonly policy: string;
  readonly actions: readonly Action[];
}
