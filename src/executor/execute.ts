import { OperaError, error, type Diagnostic } from '../diagnostics/diagnostic.js';
import { holds } from '../functions/condition.js';
import { ReadyQueue } from '../graph/ready.js';
import type { Schedule } from '../planner/plan.js';
import { callsOf, rankOf, type Announcement, type Outcome, type Step, type Task } from '../planner/tasks/task.js';
import { orUnset } from '../records/views.js';
import type { ExecutionContext } from './context.js';
import type { ExecutionEvent } from './events.js';
import { StepRunner } from './step-runner.js';

export const INTERRUPTED = 'interrupted';

/** Tasks without calls are committed together, but not so many that one commit takes much memory. */
const TASKS_PER_COMMIT = 2000;

/** Runs a program's tasks on the workers. Resolves, once nothing is running, to what went wrong. */
export async function execute(program: Schedule, context: ExecutionContext): Promise<Diagnostic[]> {
  const { writer: books } = context;
  for (const id of [...books.records.keys()]) if (!program.records.has(id)) books.remove(id);
  for (const record of program.records.values()) books.put(record);
  context.emit({ type: 'round-started', operations: callsOf(program.tasks).length });
  return new Execution(program, context).run();
}

class Execution {
  private readonly performer: StepRunner;
  private readonly outcomes: Outcome[] = [];
  private readonly failures: Diagnostic[] = [];
  /** What was thrown, as when the state cannot be written. Nothing starts after it, not even a recovery. */
  private readonly faults: unknown[] = [];
  private drained = false;
  private tasksDone = 0;

  constructor(
    private readonly program: Schedule,
    private readonly context: ExecutionContext,
  ) {
    this.performer = new StepRunner(context, program.wanted);
  }

  async run(): Promise<Diagnostic[]> {
    const { tasks } = this.program;
    const queue = new ReadyQueue(
      tasks.map((task) => task.after),
      rankOf(tasks),
    );
    const running = new Map<number, Promise<void>>();
    for (;;) {
      const index = running.size < this.context.workers ? queue.take() : undefined;
      if (index === undefined) {
        if (running.size === 0) break;
        await Promise.race(running.values());
        continue;
      }
      let worker = 0;
      while (running.has(worker)) worker++;
      const finish = (outcome: Outcome): void => {
        this.outcomes[index] = outcome;
        running.delete(worker);
        queue.finish(index);
      };
      const fault = (thrown: unknown): Outcome => (this.faults.push(thrown), 'skipped');
      running.set(worker, this.runTask(tasks[index]!, worker).catch(fault).then(finish));
    }

    const [fault] = this.faults;
    if (fault instanceof OperaError) return [...this.failures, ...fault.diagnostics];
    if (this.faults.length > 0) throw fault;
    return this.drained
      ? [...this.failures, error(INTERRUPTED, 'Interrupted before everything was done')]
      : this.failures;
  }

  private async runTask(task: Task, worker: number): Promise<Outcome> {
    if (task.gate?.((other) => this.outcomes[other] ?? 'skipped') === false) return 'skipped';
    const { condition } = task;
    const steps = task.replan?.(this.context.writer.records) ?? task.steps;
    // Once nothing was left undone, an interruption need not keep the books from being closed.
    const isWork = steps.some((step) => step.kind === 'call');
    if (isWork ? !this.mayStart(task) : this.isHalted(task)) return 'skipped';
    if (condition && !orUnset(() => holds(condition, this.performer.scope()))) return 'filtered';

    let next = 0;
    const announcements: Announcement[] = [];
    const takeUpToCall = (): void => {
      for (let step: Step | undefined; (step = steps[next]) && step.kind !== 'call'; next++) {
        if (step.kind === 'announce') announcements.push(step);
        else this.performer.apply(step);
      }
    };
    for (takeUpToCall(); ;) {
      for (const announcement of announcements.splice(0)) this.context.emit(eventOf(announcement, worker));
      const call = steps[next++];
      if (call?.kind !== 'call') break;
      const outcome = await this.performer.call(call, {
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
