import { attempt } from '../diagnostics/attempt.js';
import { OperaError } from '../diagnostics/diagnostic.js';
import { logBlob, logOfBlob } from './blob-names.js';
import type { StateReader } from './reader.js';
import { filesOf } from './retention.js';
import type { StateWriter } from './writer.js';

/** Writes each stored file and log again with the writer's cipher. The old ones stay in use until it commits. */
export async function resealBlobs(reader: StateReader, writer: StateWriter): Promise<void> {
  for (const digest of filesOf(writer.records, writer.revisions.values())) {
    const content = await unlessDamaged(() => reader.readContent(digest));
    if (content) await writer.storeFiles([digest], async () => content);
  }
  for (const name of await writer.listBlobs()) {
    const log = logOfBlob(reader.cipher, name);
    const content = log && (await unlessDamaged(() => reader.readBlob(name)));
    if (log && content) await writer.writeBlob(logBlob(writer.cipher, log.run, log.index), content);
  }
}

/** What is already lost must not keep a passphrase from being changed. */
async function unlessDamaged<Content>(read: () => Promise<Content>): Promise<Content | undefined> {
  const result = await attempt(read);
  if (result.ok) return result.value;
  if (result.diagnostics.every(({ code }) => code === 'damaged-state')) return undefined;
  throw new OperaError(result.diagnostics);
}
