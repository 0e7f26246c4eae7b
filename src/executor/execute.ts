import { OperaError, error, type Diagnostic } from '../diagnostics/diagnostic.js';
import { holds } from '../functions/condition.js';
import {
  callsOf,
  queueOf,
  type Announcement,
  type Outcome,
  type Schedule,
  type Step,
  type Task,
} from '../planner/tasks/task.js';
import { orUnset } from '../records/fields.js';
import type { ExecutionContext } from './context.js';
import type { ExecutionEvent } from './events.js';
import { StepRunner } from './step-runner.js';

export const INTERRUPTED = 'interrupted';

/** Tasks without calls are committed together, but not so many that one commit takes much memory. */
const TASKS_PER_COMMIT = 2000;

/** Runs a schedule's tasks on the workers. Resolves, once nothing is running, to what went wrong. */
export async function execute(schedule: Schedule, context: ExecutionContext): Promise<Diagnostic[]> {
  const { writer } = context;
  for (const id of [...writer.records.keys()]) if (!schedule.records.has(id)) writer.remove(id);
  for (const record of schedule.records.values()) writer.put(record);
  context.emit({ type: 'round-started', operations: callsOf(schedule.tasks).length });
  return new Execution(schedule, context).run();
}

class Execution {
  private readonly stepRunner: StepRunner;
  private readonly outcomes = new Map<Task, Outcome>();
  private readonly failures: Diagnostic[] = [];
  /** What was thrown, as when the state cannot be written. Nothing starts after it, not even a recovery. */
  private readonly faults: unknown[] = [];
  private drained = false;
  private tasksDone = 0;

  constructor(
    private readonly schedule: Schedule,
    private readonly context: ExecutionContext,
  ) {
    this.stepRunner = new StepRunner(context, schedule.wanted);
  }

  async run(): Promise<Diagnostic[]> {
    const queue = queueOf(this.schedule.tasks);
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
        running.delete(worker);
        queue.finish(task);
      };
      const fault = (thrown: unknown): Outcome => (this.faults.push(thrown), 'skipped');
      running.set(worker, this.runTask(task, worker).catch(fault).then(finish));
    }

    const [fault] = this.faults;
    if (fault instanceof OperaError) return [...this.failures, ...fault.diagnostics];
    if (this.faults.length > 0) throw fault;
    return this.drained
      ? [...this.failures, error(INTERRUPTED, 'Interrupted before everything was done')]
      : this.failures;
  }

  private async runTask(task: Task, worker: number): Promise<Outcome> {
    if (task.gate?.((other) => this.outcomes.get(other) ?? 'skipped') === false) return 'skipped';
    const { condition } = task;
    const steps = task.replan?.(this.context.writer.records) ?? task.steps;
    // Once nothing was left undone, an interruption need not keep the records from being completed.
    const isWork = steps.some((step) => step.kind === 'call');
    if (isWork ? !this.mayStart(task) : this.isHalted(task)) return 'skipped';
    if (condition && !orUnset(() => holds(condition, this.stepRunner.scope()))) return 'filtered';

    let next = 0;
    const announcements: Announcement[] = [];
    const takeUpToCall = (): void => {
      for (let step: Step | undefined; (step = steps[next]) && step.kind !== 'call'; next++) {
        if (step.kind === 'announce') announcements.push(step);
        else this.stepRunner.apply(step);
      }
    };
    for (takeUpToCall(); ;) {
      for (const announcement of announcements.splice(0)) this.context.emit(eventOf(announcement, worker));
      const call = steps[next++];
      if (call?.kind !== 'call') break;
      const outcome = await this.stepRunner.call(call, {
        worker,
        mayStart: () => this.mayStart(task),
        onSuccess: takeUpToCall,
        onFailure: (failure) => this.failures.push(failure),
      });
      if (outcome !== 'done') return outcome;
    }
    if (steps.length > 0 && ++this.tasksDone % TASKS_PER_COMMIT === 0) await this.context.writer.commit();
    return 'done';
  }

  private isHalted(task: Task): boolean {
    return this.drained || this.faults.length > 0 || (this.failures.length > 0 && !task.recovers);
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
