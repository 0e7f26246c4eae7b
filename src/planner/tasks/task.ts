import { longestChains } from '../../graph/order.js';
import { ReadyQueue } from '../../graph/ready.js';
import type { Operation, Spec } from '../../model/topology.js';
import type { Argument, Condition } from '../../model/workflow.js';
import type { Reader } from '../../records/between-batches.js';
import type { InstanceRecord, Records } from '../../records/record.js';
import type { Transition } from '../../records/transitions.js';
import type { CurrentView, WantedSpecs } from '../../records/views.js';

export type Doing = 'deploy' | 'undeploy' | 'update' | 'refresh' | 'import' | 'notify' | 'validate';

/** Something that happens outside: an operation, or without one the copying of a node's artifacts to its host. */
export interface OperationStep {
  readonly kind: 'call';
  readonly spec: Spec;
  readonly operation?: Operation;
  /**
   * `teardown` reads other instances as this one last saw them, `observe` reports the world and changes nothing
   * in it, `read-back` does so for the leaves that were just restored, and `check` only checks syntax.
   */
  readonly mode: 'apply' | 'teardown' | 'observe' | 'read-back' | 'check';
  /** Committed before it runs. */
  readonly intent: readonly Transition[];
  /** Committed with its outputs, and with the transitions that follow it in the task. */
  readonly done: readonly Transition[];
  readonly arguments?: readonly Argument[];
  /** `current` is for a teardown that failed before, so that a playbook that was mended since is used. */
  readonly files: 'stored' | 'current';
}

export type Announcement = { readonly kind: 'announce'; readonly phase: 'started' | 'finished' } & (
  { readonly instance: string; readonly doing: Doing } | { readonly trigger: string; readonly event: string }
);

export type Step = Transition | OperationStep | Announcement;

/** `filtered`: its condition did not hold. `skipped`: it was never started, or was halted part-way. */
export type Outcome = 'done' | 'failed' | 'filtered' | 'skipped';

/** Steps that one worker takes in order. */
export interface Task {
  /** It waits until these have ended, however they end. */
  readonly after: readonly Task[];
  readonly steps: readonly Step[];
  /** For work that depends on how far earlier tasks got: its steps when it starts. `steps` is then a forecast. */
  readonly replan?: (records: Records, view: CurrentView) => readonly Step[];
  /** Whether it runs, given how those ended. Without a gate it never runs after one that failed or was skipped for a failure. */
  readonly gate?: (outcomeOf: (task: Task) => Outcome) => boolean;
  /** Set if its steps read other instances as they are between two batches. */
  readonly reader?: Reader;
  readonly condition?: Condition;
  /** It handles a failure, so it may start after one. */
  readonly recovers?: boolean;
}

export const onlyObserves = ({ mode }: OperationStep): boolean => mode === 'observe' || mode === 'read-back';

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

/** Whether it is more than moving records. */
const isWork = ({ steps }: Task): boolean => steps.some((step) => step.kind === 'call' || step.kind === 'announce');

/**
 * Hands out tasks in their order, or to several workers by the longest chain of work that waits for each.
 * Those that only move records go first, so that they never hold up or reorder work.
 */
export function queueOf<Of extends Task>(tasks: readonly Of[], workers = 1): ReadyQueue<Of> {
  const after = (task: Of): Of[] => task.after as Of[];
  const work = tasks.filter(isWork);
  if (workers > 1) {
    const chains = longestChains(tasks, after, (task) => (isWork(task) ? 1 : 0));
    work.sort((a, b) => chains.get(b)! - chains.get(a)!);
  }
  return new ReadyQueue([...tasks.filter((task) => !isWork(task)), ...work], after);
}

/** What the executor runs. */
export interface Schedule {
  /** The records to start from. Those that need no preparing are the very objects that were given. */
  readonly records: Records;
  readonly tasks: readonly Task[];
  readonly wanted: WantedSpecs;
}

/** A round that plans only a part. It amends the records and specs of the round before, and removes those that are unset. */
export interface Continuation {
  readonly changed: ReadonlyMap<string, InstanceRecord | undefined>;
  readonly wanted: ReadonlyMap<string, Spec | undefined>;
  readonly tasks: readonly Task[];
}
