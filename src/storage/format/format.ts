import type { InstanceRecord } from '../../records/record.js';
import type { Header, OperationLog, PlanBody, Recipe, Revision, Run } from '../documents.js';

/** Turns one format's parsed JSON into today's types. Each method throws if the JSON is not such a document. */
export interface Format {
  header(json: object): Header;
  record(json: object): InstanceRecord;
  revision(json: object): Revision;
  /** Takes a revision whose shared parts were not read. */
  recipe(json: object): Recipe;
  run(json: object): Run;
  log(json: object): OperationLog;
  planBody(json: object): PlanBody;
}

/** Stores detect corruption themselves. This check catches a document that was put there by something else. */
export function checked<Stored>(json: unknown, isSound: (stored: Stored) => boolean): Stored {
  if (!isSound(json as Stored)) throw new TypeError('not a document of its format');
  return json as Stored;
}
