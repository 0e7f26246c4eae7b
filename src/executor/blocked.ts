import { reachable } from '../graph/order.js';
import { callsOf, type Task } from '../planner/tasks/task.js';
import { groupBy } from '../support/group-by.js';

/** A task, or an instance by its id. */
type Work = Task | string;

/**
 * The tasks of a round that failures rule out. An instance with one such task has all its remaining tasks ruled out,
 * so nothing is torn down that could not be brought up again. A task with a gate decides for itself.
 */
export class BlockedTasks {
  private readonly blocked = new Set<Work>();
  private waitingFor?: ReadonlyMap<Work, readonly { readonly task: Task }[]>;

  constructor(
    private readonly tasks: readonly Task[],
    private readonly hasStarted: (task: Task) => boolean,
  ) {}

  has(task: Task): boolean {
    return this.blocked.has(task);
  }

  add(failed: Work): void {
    const waitingFor = (this.waitingFor ??= groupBy(
      this.tasks.flatMap((task) =>
        task.gate ? [] : [...task.after, ...instancesOf(task)].map((needed) => ({ task, needed })),
      ),
      ({ needed }) => needed,
    ));
    const next = (work: Work): Work[] =>
      [
        ...(waitingFor.get(work) ?? []).map(({ task }) => task).filter((task) => !this.hasStarted(task)),
        ...(typeof work === 'string' ? [] : instancesOf(work)),
      ].filter((other) => !this.blocked.has(other));
    for (const work of reachable([failed], next)) this.blocked.add(work);
  }
}

const instancesOf = (task: Task): string[] => callsOf([task]).map(({ spec }) => spec.id);
