/** Writes the newest format, the only one that is ever written. */
import type { InstanceRecord } from '../../records/record.js';
import type { Cipher } from '../cipher.js';
import type { Header, OperationLog, PlanBody, Revision, Run } from '../documents.js';
import type { HeaderV1, LogV1, PlanBodyV1, RunV1 } from './v1.js';
import { recordToV1, revisionToV1 } from './v1-convert.js';
import { PartWriter } from './v1-parts.js';

export const FORMAT = 1;

export const encodeHeader = (header: Header): string => JSON.stringify(header satisfies HeaderV1);

export const encodePlanBody = (body: PlanBody): string => JSON.stringify(body satisfies PlanBodyV1);

/** Gives the unsealed text of one state's documents. */
export class Encoder {
  private readonly writer: PartWriter;

  constructor(cipher: Cipher) {
    this.writer = new PartWriter(cipher);
  }

  /** The shared parts that the texts so far name, by document key. They must be stored with those texts. */
  get parts(): ReadonlyMap<string, string> {
    return this.writer.parts;
  }

  record(record: InstanceRecord): string {
    return this.writer.stringify(recordToV1(record));
  }

  revision(revision: Revision): string {
    return this.writer.stringify(revisionToV1(revision));
  }

  run(run: Run): string {
    return JSON.stringify(run satisfies RunV1);
  }

  log(log: OperationLog): string {
    return JSON.stringify(log satisfies LogV1);
  }

  /** Forgets the parts that none of these use, and gives the keys of the rest. */
  keepPartsOf(records: Iterable<InstanceRecord>, revisions: Iterable<Revision>): Set<string> {
    const used = new Set<string>();
    for (const record of records) this.writer.collect(recordToV1(record), used);
    for (const revision of revisions) this.writer.collect(revisionToV1(revision), used);
    for (const key of this.parts.keys()) if (!used.has(key)) this.writer.parts.delete(key);
    return used;
  }
}
