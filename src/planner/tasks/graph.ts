import { cached } from '../../support/cached.js';
import type { Step, Task } from './task.js';

/**
 * `down` unbinds a node's relationships and tears it down, and `up` builds, binds and updates it. `unbind` is for
 * a relationship whose turn is not its source's. `follow` takes a node that stays through one batch. A barrier only orders.
 */
export interface TaskKey {
  readonly kind: 'down' | 'up' | 'unbind' | 'follow' | 'barrier';
  readonly id: string;
}

export const down = (id: string): TaskKey => ({ kind: 'down', id });
export const up = (id: string): TaskKey => ({ kind: 'up', id });
export const unbind = (id: string): TaskKey => ({ kind: 'unbind', id });
export const follow = (id: string, batch: number): TaskKey => ({ kind: 'follow', id: `${batch} ${id}` });
export const barrier = (id: string): TaskKey => ({ kind: 'barrier', id });

export interface PlannedTask extends Task {
  readonly key: TaskKey;
  readonly after: PlannedTask[];
}

/** Tasks by key. One worker takes the ready tasks in the order in which they were added. */
export class TaskGraph {
  readonly tasks: PlannedTask[] = [];
  private readonly byKey = new Map<TaskKey['kind'], Map<string, PlannedTask>>();

  add(key: TaskKey, steps: readonly Step[], how?: Pick<Task, 'gate' | 'replan' | 'reader'>): void {
    const task = { key, steps, after: [], ...how };
    this.tasks.push(task);
    cached(this.byKey, key.kind, () => new Map<string, PlannedTask>()).set(key.id, task);
  }

  keysOf(kind: TaskKey['kind']): TaskKey[] {
    return [...(this.byKey.get(kind)?.values() ?? [])].map(({ key }) => key);
  }

  hasSteps(key: TaskKey): boolean {
    return (this.find(key)?.steps.length ?? 0) > 0;
  }

  /** `then` waits for `first`, if the graph has both. */
  order(first: TaskKey, then: TaskKey): void {
    const earlier = this.find(first);
    if (earlier) this.find(then)?.after.push(earlier);
  }

  private find({ kind, id }: TaskKey): PlannedTask | undefined {
    return this.byKey.get(kind)?.get(id);
  }
}
