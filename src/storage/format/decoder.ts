import type { InstanceRecord } from '../../records/record.js';
import type { Header, OperationLog, PlanBody, Recipe, Revision, Run } from '../documents.js';

/** Reads one state's documents into today's types. Each method throws if the text is not such a document. */
export interface Decoder {
  record(text: string): InstanceRecord;
  revision(text: string): Revision;
  /** Reads a revision's document, but none of the shared parts, so it can outlive the revision. */
  recipe(text: string): Recipe;
  run(text: string): Run;
  log(text: string): OperationLog;
  /** Only checks a shared part, which the other methods read for themselves. */
  checkPart(text: string): void;
}

/** All that it takes to read one format. */
export interface Format {
  /** Throws if the JSON is not a header. */
  header(data: object): Header;
  /** `readDocument` gives a document's unsealed text. */
  decoder(readDocument: (key: string) => string): Decoder;
  planBody(text: string): PlanBody;
}
