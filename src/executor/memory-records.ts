import type { InstanceRecord } from '../records/record.js';
import type { RecordWriter } from './context.js';

/** Records that are never stored, for runs that must leave the state alone. */
export class MemoryRecords implements RecordWriter {
  readonly records = new Map<string, InstanceRecord>();

  put(record: InstanceRecord): void {
    this.records.set(record.spec.id, record);
  }

  remove(id: string): void {
    this.records.delete(id);
  }

  commit(): Promise<void> {
    return Promise.resolve();
  }
}
