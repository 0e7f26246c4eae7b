import type { Read } from '../../model/expression.js';
import { comparedReads } from '../../records/reads.js';
import { recordedRead, type CurrentView } from '../../records/views.js';
import { groupBy } from '../../support/group-by.js';
import { sameValue } from '../../values/meaning.js';
import { ANY } from '../../values/schema.js';
import type { Instances } from './instances.js';

/** The values that nodes which may be replaced still wait for. */
export class UnknownReads {
  /** For each reader, by producer. */
  private readonly reads = new Map<string, Map<string, Read[]>>();
  private readonly sawMove = new Set<string>();

  constructor(
    private readonly instances: Instances,
    readers: Iterable<string>,
  ) {
    const { graph } = instances;
    for (const id of readers) {
      const isAwaited = (read: Read): boolean => graph.isDynamic(read) && graph.precedes(read.instance, id);
      const awaited = comparedReads(instances.specOf(id)).filter(isAwaited);
      this.reads.set(
        id,
        groupBy(awaited, ({ instance }) => graph.ownerOf(instance)),
      );
    }
  }

  has(reader: string): boolean {
    return (this.reads.get(reader)?.size ?? 0) > 0;
  }

  /**
   * Takes in a producer's values, and gives the readers that are worth deciding again: when the first value that one
   * reads has moved, and when the last is known. To decide it for each value would take quadratic time.
   */
  settle(producer: string, view: CurrentView): string[] {
    return this.instances.dependentsOf(producer).filter((reader) => {
      const [record, reads] = [this.instances.records.get(reader), this.reads.get(reader)?.get(producer)];
      if (!record || !reads) return false;
      this.reads.get(reader)!.delete(producer);
      const hasMoved = (read: Read): boolean =>
        !sameValue(recordedRead(record, read)?.value, view.observe(read).value, ANY);
      const isFirstMove = !this.sawMove.has(reader) && reads.some(hasMoved);
      if (isFirstMove) this.sawMove.add(reader);
      return isFirstMove || !this.has(reader);
    });
  }
}
