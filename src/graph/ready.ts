/** Hands out items once all that they follow are finished. Of those that are ready, the earliest in the list comes first. */
export class ReadyQueue<Item> {
  /** The positions of the ready items. */
  private readonly heap: number[] = [];
  private readonly positions: ReadonlyMap<Item, number>;
  private readonly waitingFor: number[];
  private readonly followers: number[][];

  constructor(
    private readonly items: readonly Item[],
    after: (item: Item) => readonly Item[],
  ) {
    this.positions = new Map(items.map((item, position) => [item, position]));
    this.waitingFor = items.map((item) => after(item).length);
    this.followers = items.map(() => []);
    items.forEach((item, position) => {
      for (const other of after(item)) this.followers[this.positions.get(other)!]!.push(position);
      if (this.waitingFor[position] === 0) this.push(position);
    });
  }

  take(): Item | undefined {
    const position = this.pop();
    return position === undefined ? undefined : this.items[position];
  }

  finish(item: Item): void {
    for (const follower of this.followers[this.positions.get(item)!]!)
      if (--this.waitingFor[follower]! === 0) this.push(follower);
  }

  private pop(): number | undefined {
    const { heap } = this;
    const first = heap[0];
    const last = heap.pop();
    if (last === undefined || heap.length === 0) return first;
    let at = 0;
    for (let child = 1; child < heap.length; child = 2 * at + 1) {
      if (child + 1 < heap.length && heap[child + 1]! < heap[child]!) child++;
      if (last <= heap[child]!) break;
      heap[at] = heap[child]!;
      at = child;
    }
    heap[at] = last;
    return first;
  }

  private push(position: number): void {
    const { heap } = this;
    let at = heap.length;
    for (; at > 0 && heap[(at - 1) >> 1]! > position; at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1]!;
    heap[at] = position;
  }
}
