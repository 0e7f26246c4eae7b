import type { Operation, Spec } from '../../model/topology.js';
import type { Argument, Condition } from '../../model/workflow.js';
import type { Records } from '../../records/record.js';
import type { Transition } from '../../records/transitions.js';

export type Doing = 'deploy' | 'undeploy' | 'update' | 'refresh' | 'notify' | 'validate';

/** Something that happens outside: an operation, or without one the copying of a node's artifacts to its host. */
export interface OperationStep {
  readonly kind: 'call';
  readonly spec: Spec;
  readonly operation?: Operation;
  /**
   * `teardown` reads other instances as this one last saw them, `observe` reports the world
   * and changes nothing in it, and `check` only checks syntax.
   */
  readonly mode: 'apply' | 'teardown' | 'observe' | 'check';
  /** Committed before it runs. */
  readonly intent: readonly Transition[];
  /** Committed with its outputs, and with the transitions that follow it in the task. */
  readonly done: readonly Transition[];
  readonly arguments?: readonly Argument[];
  /** It failed before, so a playbook that was mended since is used. */
  readonly useCurrentFiles?: boolean;
}

export type Announcement = { readonly kind: 'announce'; readonly phase: 'started' | 'finished' } & (
  { readonly instance: string; readonly doing: Doing } | { readonly trigger: string; readonly event: string }
);

export type Step = Transition | OperationStep | Announcement;

/** `filtered`: its condition did not hold. `skipped`: it was never started, or was halted part-way. */
export type Outcome = 'done' | 'failed' | 'filtered' | 'skipped';

/** Steps that one worker takes in order. Tasks name each other by their index. */
export interface Task {
  /** It waits until these have ended, however they end. */
  readonly after: readonly number[];
  readonly steps: readonly Step[];
  /** For work that depends on how far earlier tasks got: its steps when it starts. `steps` is then a forecast. */
  readonly replan?: (records: Records) => readonly Step[];
  readonly gate?: (outcomeOf: (task: number) => Outcome) => boolean;
  readonly condition?: Condition;
  /** It handles a failure, so it may start after one. */
  readonly recovers?: boolean;
}

export function announced(instance: string, doing: Doing, steps: readonly Step[]): Step[] {
  return [
    { kind: 'announce', phase: 'started', instance, doing },
    ...steps,
    { kind: 'announce', phase: 'finished', instance, doing },
  ];
}

export function callsOf(tasks: readonly Task[]): OperationStep[] {
  return tasks.flatMap((task) => task.steps.filter((step) => step.kind === 'call'));
}

/** Tasks that only keep the books go first, so that they never hold up or reorder real work. */
export function rankOf(tasks: readonly Task[]): (task: number) => number {
  const ranks = tasks.map(({ steps }, index) =>
    steps.some((step) => step.kind === 'call' || step.kind === 'announce') ? index : index - tasks.length,
  );
  return (task) => ranks[task]!;
}
