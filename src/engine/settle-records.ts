import { putAll } from '../executor/context.js';
import { servingRecords } from '../records/generations.js';
import { refreshReads } from '../records/reads.js';
import type { KnownSecrets } from '../secrets/known-secrets.js';
import { withSecretsMarked } from '../secrets/mark-records.js';
import type { StateWriter } from '../storage/writer.js';
import type { OpenState } from './open-state.js';

/** Puts what follows from the operations that ran: which generations serve, what is read from them, and what is secret. */
export function settleRecords(stateWriter: StateWriter, before: OpenState, secrets: KnownSecrets): void {
  putAll(stateWriter, servingRecords(stateWriter.records));
  for (const record of refreshReads(stateWriter.records)) stateWriter.put(record);
  for (const { revision } of [before, stateWriter]) secrets.learnFrom({ inputs: revision?.recipe.inputs });
  secrets.learnFrom({ records: stateWriter.records });
  for (const record of withSecretsMarked(stateWriter.records, secrets).values()) stateWriter.put(record);
}
