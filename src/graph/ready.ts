/** Hands out the nodes of a graph, numbered from 0, once all that they follow are finished: lowest rank first. */
export class ReadyQueue {
  private readonly heap: number[] = [];
  private readonly waitingFor: number[];
  private readonly followers: number[][];

  constructor(
    after: readonly (readonly number[])[],
    private readonly rank: (node: number) => number = (node) => node,
  ) {
    this.waitingFor = after.map((earlier) => earlier.length);
    this.followers = after.map(() => []);
    after.forEach((earlier, node) => {
      for (const other of earlier) this.followers[other]!.push(node);
      if (earlier.length === 0) this.push(node);
    });
  }

  take(): number | undefined {
    const { heap } = this;
    const first = heap[0];
    const last = heap.pop();
    if (last === undefined || heap.length === 0) return first;
    let at = 0;
    for (let child = 1; child < heap.length; child = 2 * at + 1) {
      if (child + 1 < heap.length && this.rank(heap[child + 1]!) < this.rank(heap[child]!)) child++;
      if (this.rank(last) <= this.rank(heap[child]!)) break;
      heap[at] = heap[child]!;
      at = child;
    }
    heap[at] = last;
    return first;
  }

  finish(node: number): void {
    for (const follower of this.followers[node]!) if (--this.waitingFor[follower]! === 0) this.push(follower);
  }

  private push(node: number): void {
    const { heap } = this;
    let at = heap.length;
    for (; at > 0 && this.rank(heap[(at - 1) >> 1]!) > this.rank(node); at = (at - 1) >> 1)
      heap[at] = heap[(at - 1) >> 1]!;
    heap[at] = node;
  }
}
