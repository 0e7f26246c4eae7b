import { attempt } from '../diagnostics/attempt.js';
import { OperaError, error, warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import { testCondition } from '../functions/condition.js';
import type { Spec } from '../model/topology.js';
import {
  callsOf,
  queueOf,
  type Announcement,
  type Continuation,
  type Outcome,
  type Schedule,
  type Step,
  type Task,
} from '../planner/tasks/task.js';
import type { Records } from '../records/record.js';
import { BlockedTasks } from './blocked.js';
import { putAll, type ExecutionContext } from './context.js';
import type { ExecutionEvent } from './events.js';
import { RunViews } from './run-views.js';
import { StepRunner } from './step-runner.js';

export const INTERRUPTED = 'interrupted';

/** Tasks without calls are committed together, but not so many that one commit takes much memory. */
const TASKS_PER_COMMIT = 2000;

/** The schedule for the next round, given the records that the last one left, and whether a call of this run has failed. */
export type NextRound = (records: Records, hasFailures: boolean) => Schedule | Continuation | undefined;

/** Runs a schedule's tasks on the workers, and then each later round. Resolves, once nothing is running, to what went wrong. */
export async function execute(first: Schedule, context: ExecutionContext, next?: NextRound): Promise<Diagnostic[]> {
  const { writer } = context;
  const execution = new Execution(context);
  const refused = await attempt(async () => {
    let wanted = new Map<string, Spec>();
    let views = new RunViews(writer.records, wanted);
    for (let round: ReturnType<NextRound> = first; round; round = next?.(writer.records, execution.hasFailures)) {
      if ('changed' in round) {
        for (const [id, spec] of round.wanted) {
          if (spec) wanted.set(id, spec);
          else wanted.delete(id);
        }
        for (const [id, record] of round.changed) {
          if (record) writer.put(record);
          else writer.remove(id);
          views.forget(id);
        }
      } else {
        putAll(writer, round.records);
        wanted = new Map(round.wanted);
        views = new RunViews(writer.records, wanted);
      }
      await execution.runRound(round.tasks, views);
      if (execution.isHalted()) return;
    }
  });
  return [...execution.problems(), ...(refused.ok ? [] : refused.diagnostics)];
}

class Execution {
  private readonly outcomes = new Map<Task, Outcome>();
  private readonly failures: Diagnostic[] = [];
  private readonly failedIds = new Set<string>();
  /** The instances whose calls failed in an earlier round. This one plans those calls again, but must not make them. */
  private failedEarlier: ReadonlySet<string> = new Set();
  /** What was thrown, as when the state cannot be written. Nothing starts after it, not even a recovery. */
  private readonly faults: unknown[] = [];
  private drained = false;
  private tasksDone = 0;

  constructor(private readonly context: ExecutionContext) {}

  async runRound(tasks: readonly Task[], views: RunViews): Promise<void> {
    const operations = callsOf(tasks).filter(({ spec }) => !this.failedIds.has(spec.id)).length;
    this.context.emit({ type: 'round-started', operations });
    this.failedEarlier = new Set(this.failedIds);
    const started = new Set<Task>();
    const blocked = new BlockedTasks(tasks, (task) => started.has(task));
    for (const id of this.failedIds) blocked.add(id);
    const queue = queueOf(tasks, this.context.workers);
    const running = new Map<number, Promise<void>>();
    for (;;) {
      const task = running.size < this.context.workers ? queue.take() : undefined;
      if (!task) {
        if (running.size === 0) break;
        await Promise.race(running.values());
        continue;
      }
      let worker = 0;
      while (running.has(worker)) worker++;
      const finish = (outcome: Outcome): void => {
        this.outcomes.set(task, outcome);
        if (outcome === 'failed') blocked.add(task);
        running.delete(worker);
        queue.finish(task);
      };
      const fault = (thrown: unknown): Outcome => (this.faults.push(thrown), 'skipped');
      started.add(task);
      const outcome = blocked.has(task)
        ? Promise.resolve<Outcome>('skipped')
        : this.runTask(task, worker, new StepRunner(this.context, views, task.reader));
      running.set(worker, outcome.catch(fault).then(finish));
    }
  }

  get hasFailures(): boolean {
    return this.failures.length > 0;
  }

  problems(): Diagnostic[] {
    const [fault] = this.faults;
    if (fault instanceof OperaError) return [...this.failures, ...fault.diagnostics];
    if (this.faults.length > 0) throw fault;
    return this.drained
      ? [...this.failures, error(INTERRUPTED, 'Interrupted before everything was done')]
      : this.failures;
  }

  private async runTask(task: Task, worker: number, stepRunner: StepRunner): Promise<Outcome> {
    if (this.repeatsFailure(task.steps)) return 'failed';
    if (!this.isOpen(task)) return 'skipped';
    const { condition } = task;
    const steps = task.replan?.(this.context.writer.records, stepRunner.scope()) ?? task.steps;
    if (this.repeatsFailure(steps)) return 'failed';
    // Once nothing was left undone, an interruption need not keep the records from being completed.
    const isWork = steps.some((step) => step.kind === 'call');
    if (isWork ? !this.mayStart(task) : this.isHalted(task)) return 'skipped';
    const { isMet, fault } = condition
      ? testCondition(condition, stepRunner.scope())
      : { isMet: true, fault: undefined };
    if (fault !== undefined) {
      const message = `A condition cannot be evaluated, so what it guards is skipped: ${this.context.secrets.redact(fault)}`;
      this.context.emit({ type: 'warning', diagnostic: warning('evaluation', message) });
    }
    if (!isMet) return 'filtered';

    let next = 0;
    const announcements: Announcement[] = [];
    const takeUpToCall = (): void => {
      for (let step: Step | undefined; (step = steps[next]) && step.kind !== 'call'; next++) {
        if (step.kind === 'announce') announcements.push(step);
        else stepRunner.apply(step);
      }
    };
    for (takeUpToCall(); ;) {
      for (const announcement of announcements.splice(0)) this.context.emit(eventOf(announcement, worker));
      const call = steps[next++];
      if (call?.kind !== 'call') break;
      const outcome = await stepRunner.call(call, {
        worker,
        mayStart: () => this.mayStart(task),
        onSuccess: takeUpToCall,
        onFailure: (failure) => {
          this.failures.push(failure);
          this.failedIds.add(call.spec.id);
        },
      });
      if (outcome !== 'done') return outcome;
    }
    if (steps.length > 0 && ++this.tasksDone % TASKS_PER_COMMIT === 0) await this.context.writer.commit();
    return 'done';
  }

  private repeatsFailure(steps: readonly Step[]): boolean {
    return steps.some((step) => step.kind === 'call' && this.failedEarlier.has(step.spec.id));
  }

  private isOpen({ gate, after }: Task): boolean {
    const outcomeOf = (other: Task): Outcome => this.outcomes.get(other) ?? 'skipped';
    if (gate) return gate(outcomeOf);
    return !this.hasFailures || after.every((other) => outcomeOf(other) === 'done');
  }

  isHalted(task?: Task): boolean {
    const goesOn = this.context.keepGoing || task?.recovers === true;
    return this.drained || this.faults.length > 0 || (this.hasFailures && !goesOn);
  }

  private mayStart(task: Task): boolean {
    this.drained ||= this.context.drain.aborted;
    return !this.isHalted(task);
  }
}

function eventOf(announcement: Announcement, worker: number): ExecutionEvent {
  if ('trigger' in announcement) {
    return { type: `trigger-${announcement.phase}`, worker, trigger: announcement.trigger, event: announcement.event };
  }
  return { type: `instance-${announcement.phase}`, worker, instance: announcement.instance, doing: announcement.doing };
}
