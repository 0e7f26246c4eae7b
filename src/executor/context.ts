import type { ContentReader, FileRef } from '../model/sources.js';
import type { InstanceRecord, Records } from '../records/record.js';
import type { KnownSecrets } from '../secrets/known-secrets.js';
import type { OperationLog } from '../storage/documents.js';
import type { EphemeralValues } from './ephemeral.js';
import type { ExecutionEvent } from './events.js';
import type { OperationRunner, WorkFile } from './runner.js';

/** Where the executor keeps records. What is put between two commits is committed together. */
export interface RecordWriter {
  readonly records: Records;
  put(record: InstanceRecord): void;
  remove(id: string): void;
  commit(): Promise<void>;
}

export function putAll(writer: RecordWriter, records: Records): void {
  for (const id of [...writer.records.keys()]) if (!records.has(id)) writer.remove(id);
  for (const record of records.values()) writer.put(record);
}

export interface ExecutionContext {
  readonly writer: RecordWriter;
  readonly runner: OperationRunner;
  readonly readContent: ContentReader;
  /** A file or folder as it is now at its original path, if it is there. */
  readonly readOriginal: (file: FileRef, kind: 'plain' | 'project') => Promise<readonly WorkFile[] | undefined>;
  /** The digests of stored playbooks that cannot be read, for which a teardown takes the originals. */
  readonly mended: ReadonlySet<string>;
  readonly log: (entry: OperationLog) => Promise<void>;
  /** Ends early when `drain` is aborted. */
  readonly wait: (seconds: number) => Promise<void>;
  readonly emit: (event: ExecutionEvent) => void;
  /** Already knows those of the schedule's specs and records. */
  readonly secrets: KnownSecrets;
  readonly ephemeral: EphemeralValues;
  readonly workers: number;
  /** After a failure, goes on with the tasks that do not follow from it. */
  readonly keepGoing: boolean;
  /** Values that break their constraints at run time only get a warning. */
  readonly lenient: boolean;
  /** Starts nothing new. */
  readonly drain: AbortSignal;
  /** Also stops what is running. */
  readonly abort: AbortSignal;
}
