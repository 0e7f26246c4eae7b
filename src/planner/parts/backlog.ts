import { cached } from '../../support/cached.js';
import type { WantedGraph } from '../wanted-graph.js';

/** From this many unfinished nodes on, planning them all again for each one is worth avoiding. */
export const MANY = 16;

/** The nodes that a run has not finished, and those of them whose turn has come. */
export class Backlog {
  /** For each of them, how many of the others it awaits. */
  private readonly awaits = new Map<string, number>();
  private readonly awaitedBy = new Map<string, string[]>();
  private readonly needsMany = new Set<string>();
  private readonly ready = new Set<string>();
  /** The ready nodes that wait for a rollout of their own. A round rolls out only one template. */
  private readonly queued = new Set<string>();

  /** A node that is `stuck` has failed, or was skipped for a failure. Its turn never comes. */
  constructor(
    graph: WantedGraph,
    unfinished: ReadonlySet<string>,
    private readonly stuck: Set<string>,
    private readonly rollsOut: (id: string) => boolean,
  ) {
    const isLeft = (id: string): boolean => unfinished.has(id) || stuck.has(id);
    for (const { id } of graph.order.filter((node) => isLeft(node.id))) {
      const needed = new Set(graph.awaitedBy(id));
      if (needed.size >= MANY) this.needsMany.add(id);
      const awaited = [...needed].filter(isLeft);
      for (const other of awaited) cached(this.awaitedBy, other, () => []).push(id);
      this.setAwaits(id, awaited.length);
    }
  }

  has(id: string): boolean {
    return this.awaits.has(id);
  }

  /** Whether it needs many nodes, and not all of them are finished. */
  awaitsMany(id: string): boolean {
    return this.needsMany.has(id) && (this.awaits.get(id) ?? 0) > 0;
  }

  due(): string[] {
    const [first] = this.queued;
    return first === undefined ? [...this.ready] : [...this.ready, first];
  }

  /** Lets those that await it take their turn. False if it was finished already. */
  finish(id: string): boolean {
    if (!this.awaits.delete(id)) return false;
    this.takeOut(id);
    for (const other of this.awaitedBy.get(id) ?? [])
      if (this.has(other)) this.setAwaits(other, this.awaits.get(other)! - 1);
    return true;
  }

  /** Keeps it unfinished for good. False if it was stuck already. */
  markStuck(id: string): boolean {
    if (this.stuck.has(id)) return false;
    this.stuck.add(id);
    this.takeOut(id);
    return true;
  }

  private takeOut(id: string): void {
    for (const waiting of [this.ready, this.queued]) waiting.delete(id);
  }

  private setAwaits(id: string, count: number): void {
    this.awaits.set(id, count);
    if (count === 0 && !this.stuck.has(id)) (this.rollsOut(id) ? this.queued : this.ready).add(id);
  }
}
