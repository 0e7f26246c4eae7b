import { refusal } from '../../diagnostics/diagnostic.js';
import type { Changes, StoreWriter } from '../../storage/store.js';
import { BACKUPS_KEPT } from '../../storage/store.js';
import { checkBlobName, isBlobName } from '../blob-names.js';
import { writerReleased } from '../locking.js';
import { keyBytes } from '../text.js';
import { PROMPT_SECONDS, type Connection, type Query } from './connection.js';
import { stillHolds, unlock } from './lock.js';
import { BACKUP_INFIX } from './tables.js';

const STATEMENT_BYTES = 2 * 1024 * 1024;

const APPLY_CHANGES = `
  WITH changes AS (SELECT sha256(key) AS key_hash, * FROM unnest($2::bytea[], $3::bytea[]) AS given (key, content)),
  deleted AS (
    DELETE FROM opera_documents
    WHERE deployment = $1 AND key_hash = ANY (ARRAY(SELECT key_hash FROM changes WHERE content IS NULL)))
  INSERT INTO opera_documents AS stored SELECT $1, key_hash, key, content FROM changes WHERE content IS NOT NULL
  ON CONFLICT (deployment, key_hash) DO UPDATE SET content = excluded.content WHERE stored.content <> excluded.content`;

/** Writes only through the session that holds the lock, so it cannot write once that is gone. */
export class PostgresWriter implements StoreWriter {
  readonly lost: AbortSignal;

  constructor(
    private readonly connection: Connection,
    private readonly deployment: string,
    private readonly token: string,
    private readonly locate: (deployment: string) => string,
  ) {
    this.lost = connection.ended;
    connection.keepWatch();
  }

  commit(changes: Changes): Promise<void> {
    return this.writing(async (query) => {
      for (const [keys, contents] of inBatches(changes)) await query(APPLY_CHANGES, [this.deployment, keys, contents]);
    });
  }

  writeBlob(name: string, content: Uint8Array): Promise<void> {
    return this.writing(async (query) => {
      checkBlobName(name);
      await this.dropBlobs(query, [name]);
      for (let part = 0; part === 0 || part * STATEMENT_BYTES < content.length; part++) {
        const bytes = Buffer.from(content.subarray(part * STATEMENT_BYTES, (part + 1) * STATEMENT_BYTES));
        await query('INSERT INTO opera_blobs VALUES ($1, $2, $3, $4)', [this.deployment, name, part, bytes]);
      }
    });
  }

  async listBlobs(): Promise<string[]> {
    const sql = 'SELECT name FROM opera_blobs WHERE deployment = $1 AND part = 0';
    const rows = await this.connection.use((query) => query<{ name: string }>(sql, [this.deployment]));
    return rows.map(({ name }) => name);
  }

  deleteBlobs(names: readonly string[]): Promise<void> {
    return this.writing((query) => this.dropBlobs(query, names.filter(isBlobName)));
  }

  backup(): Promise<string> {
    return this.writing(async (query) => {
      const earlier = await this.backupNumbers(query);
      const copy = this.backupName((earlier.at(-1) ?? 0) + 1);
      const names = [copy, this.deployment];
      await query(
        'INSERT INTO opera_documents SELECT $1, key_hash, key, content FROM opera_documents WHERE deployment = $2',
        names,
      );
      await query(
        'INSERT INTO opera_blobs SELECT $1, name, part, content FROM opera_blobs WHERE deployment = $2',
        names,
      );
      await this.dropBackups(query, earlier.slice(0, 1 - BACKUPS_KEPT));
      return this.locate(copy);
    });
  }

  deleteBackups(): Promise<void> {
    return this.writing(async (query) => this.dropBackups(query, await this.backupNumbers(query)));
  }

  /** Each document has one copy, which the server keeps whole, so this store never reports damage. */
  repair(changes: Changes = new Map()): Promise<void> {
    return this.commit(changes);
  }

  async release(): Promise<void> {
    // If this fails the session is gone, and the lock with it.
    await this.connection
      .use((query) => unlock(query, this.deployment, this.token), PROMPT_SECONDS)
      .catch(() => undefined);
    this.connection.abandon(writerReleased(this.locate(this.deployment)));
  }

  private writing<T>(work: (query: Query) => Promise<T>): Promise<T> {
    return this.connection.transaction('READ COMMITTED', async (query) => {
      if (await stillHolds(query, this.deployment, this.token)) return work(query);
      const message = `Another run has taken the lock on the state in ${this.locate(this.deployment)}.`;
      this.connection.abandon(refusal('lock-lost', message, 'Connect directly, or through a pooler in session mode.'));
      throw this.lost.reason;
    });
  }

  private async dropBlobs(query: Query, names: readonly string[]): Promise<void> {
    await query('DELETE FROM opera_blobs WHERE deployment = $1 AND name = ANY ($2)', [this.deployment, names]);
  }

  private backupName(number: number): string {
    return `${this.deployment}${BACKUP_INFIX}${number}`;
  }

  private async backupNumbers(query: Query): Promise<number[]> {
    const prefix = this.deployment + BACKUP_INFIX;
    const rows = await query<{ deployment: string }>(
      `SELECT deployment FROM opera_documents WHERE starts_with(deployment, $1)
       UNION SELECT deployment FROM opera_blobs WHERE starts_with(deployment, $1)`,
      [prefix],
    );
    const suffixes = rows.map(({ deployment }) => deployment.slice(prefix.length));
    return suffixes
      .filter((suffix) => /^\d+$/.test(suffix))
      .map(Number)
      .sort((a, b) => a - b);
  }

  private async dropBackups(query: Query, numbers: readonly number[]): Promise<void> {
    const names = numbers.map((number) => this.backupName(number));
    for (const table of ['opera_documents', 'opera_blobs']) {
      await query(`DELETE FROM ${table} WHERE deployment = ANY ($1)`, [names]);
    }
  }
}

function* inBatches(changes: Changes): Generator<[keys: Buffer[], contents: (Buffer | null)[]]> {
  let batch: [Buffer[], (Buffer | null)[]] = [[], []];
  let bytes = 0;
  for (const [key, text] of changes) {
    batch[0].push(keyBytes(key));
    batch[1].push(text === null ? null : Buffer.from(text));
    bytes += key.length + (text?.length ?? 0);
    if (bytes < STATEMENT_BYTES) continue;
    yield batch;
    [batch, bytes] = [[[], []], 0];
  }
  if (batch[0].length > 0) yield batch;
}
