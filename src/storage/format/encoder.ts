/** Writes the newest format, the only one that is ever written. */
import type { InstanceRecord } from '../../records/record.js';
import type { Cipher } from '../cipher.js';
import type { Header, OperationLog, PlanBody, Revision, Run } from '../documents.js';
import { PartWriter } from './parts.js';
import type { MarkedV2 } from './v2-documents.js';

export const FORMAT = 2;

const marked = <Data>(data: Data): MarkedV2<Data> => ({ format: FORMAT, data });

export const encodeHeader = (header: Header): string => JSON.stringify(header);

export const encodePlanBody = (body: PlanBody): string => JSON.stringify(body);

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
    return this.writer.stringify(marked(record));
  }

  /** Members are sorted, as revisions are compared by their text. */
  revision(revision: Revision): string {
    return this.writer.stringify(marked(sorted({ ...revision, recipe: sorted(revision.recipe) })));
  }

  run(run: Run): string {
    return JSON.stringify(marked(run));
  }

  log(log: OperationLog): string {
    return JSON.stringify(marked(log));
  }

  /** Forgets the parts that none of these use, and gives the keys of the rest. */
  keepPartsOf(records: Iterable<InstanceRecord>, revisions: Iterable<Revision>): Set<string> {
    const used = new Set<string>();
    for (const record of records) this.writer.collect(record, used);
    for (const revision of revisions) this.writer.collect(revision, used);
    for (const key of this.parts.keys()) if (!used.has(key)) this.writer.parts.delete(key);
    return used;
  }
}

const sorted = (data: object): object => Object.fromEntries(Object.entries(data).sort(([a], [b]) => (a < b ? -1 : 1)));
