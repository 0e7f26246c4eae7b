import { idOfKey } from '../model/instance-id.js';
import type { Spec } from '../model/topology.js';
import type { Read } from '../values/expression.js';
import { isUnproven } from './generations.js';
import type { InstanceRecord, Records } from './record.js';
import { CurrentView, type Observation, type WantedSpecs } from './views.js';

/** A node that is bound and updated between the batches of a round. */
export interface Reader {
  /** What it runs as. */
  readonly spec: Spec;
  /** The same for all readers of the round. The instances that it lacks read as they are recorded. */
  readonly others: WantedSpecs;
  readonly epoch: number;
}

/** The world between two batches, in which an old generation stands for its successor until that has passed. */
export class BetweenBatches extends CurrentView {
  private reader: Reader | undefined;

  constructor(records: Pick<Records, 'get'>) {
    const serving = (key: string): InstanceRecord | undefined => {
      const record = records.get(key);
      return (isUnproven(record) && records.get(record!.predecessor!)) || record;
    };
    const specOf = (key: string): Spec | undefined =>
      key === this.reader?.spec.id ? this.reader.spec : this.reader?.others.get(key);
    super({ get: serving }, { get: specOf });
  }

  /** Answers for this reader from now on, and keeps what it has cached of the instances that read the same. */
  readBy(reader: Reader): this {
    const last = this.reader;
    if (last === reader) return this;
    const others = last?.others === reader.others ? [] : [...(last?.others.keys() ?? []), ...reader.others.keys()];
    for (const key of [...others, (last ?? reader).spec.id, reader.spec.id]) this.forget(key);
    this.reader = reader;
    return this;
  }

  override forget(key: string): void {
    super.forget(key);
    super.forget(idOfKey(key));
  }

  /** A value of this round may move again with the next batch, under the same epoch. Read without one, it is compared later. */
  override observe(read: Read): Observation {
    const observed = super.observe(read);
    return observed.producerEpoch === this.reader?.epoch ? { ...observed, producerEpoch: undefined } : observed;
  }
}
