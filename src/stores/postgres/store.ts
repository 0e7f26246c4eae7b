import type { LockHolder, Snapshot, StateStore, StoreWriter } from '../../storage/store.js';
import { isBlobName } from '../blob-names.js';
import { waitForLock, type LockAttempt } from '../locking.js';
import { decodeText } from '../text.js';
import { checkDeploymentName, parseAddress, type Address } from './address.js';
import { Connection, type Query } from './connection.js';
import { WRITER_SETTINGS, findHolder, tryLock } from './lock.js';
import { BACKUP_INFIX, createTables, hasTables, otherSchemasWith } from './tables.js';
import { PostgresWriter } from './writer.js';

/** One deployment in a PostgreSQL database. Reads share a session; a writer has its own. */
export class PostgresStore implements StateStore {
  readonly location: string;
  private readonly address: Address;
  private reader: Promise<Connection | undefined> = Promise.resolve(undefined);
  private writer: StoreWriter | undefined;

  constructor(
    url: string,
    readonly name: string,
  ) {
    this.address = parseAddress(url);
    checkDeploymentName(name);
    this.location = this.locate(name);
  }

  async read(): Promise<Snapshot> {
    const documents = new Map<string, string>();
    await this.reading(async (query) => {
      const sql = 'SELECT key, content FROM opera_documents WHERE deployment = $1';
      for await (const row of inPages<{ key: Buffer; content: Buffer }>(query, sql, [this.name], 2000)) {
        documents.set(decodeText(row.key), decodeText(row.content));
      }
    });
    return { documents, damage: [] };
  }

  async readBlob(name: string): Promise<Uint8Array | undefined> {
    if (!isBlobName(name)) return undefined;
    return this.reading(async (query) => {
      const sql = 'SELECT content FROM opera_blobs WHERE deployment = $1 AND name = $2 ORDER BY part';
      const parts: Buffer[] = [];
      for await (const row of inPages<{ content: Buffer }>(query, sql, [this.name, name], 2)) parts.push(row.content);
      return parts.length === 0 ? undefined : Buffer.concat(parts);
    });
  }

  holder(): Promise<LockHolder | undefined> {
    return this.reading((query) => findHolder(query, this.name));
  }

  async deployments(): Promise<string[]> {
    const sql = 'SELECT DISTINCT deployment FROM opera_documents WHERE deployment !~ $1';
    const rows = await this.reading((query) => query<{ deployment: string }>(sql, [`${BACKUP_INFIX}\\d+$`]));
    return (rows ?? []).map(({ deployment }) => deployment).sort();
  }

  async namesakes(): Promise<string[]> {
    return (await this.readerConnection()).use((query) => otherSchemasWith(query, this.name));
  }

  async lock(holder: LockHolder, waitSeconds: number, signal?: AbortSignal): Promise<StoreWriter> {
    const connection = await Connection.open(this.address);
    try {
      await connection.use((query) => query(WRITER_SETTINGS));
      await connection.transaction('READ COMMITTED', async (query) => {
        if (!(await hasTables(query, this.address.server))) await createTables(query);
      });
      const attempt = (): Promise<LockAttempt<string>> => connection.use((query) => tryLock(query, this.name, holder));
      const token = await waitForLock(this.location, attempt, waitSeconds, signal);
      return (this.writer = new PostgresWriter(connection, this.name, token, (name) => this.locate(name)));
    } catch (thrown) {
      connection.close();
      throw thrown;
    }
  }

  async close(): Promise<void> {
    await this.writer?.release();
    (await this.reader)?.close();
  }

  private locate(deployment: string): string {
    return `${this.address.server} (deployment '${deployment}')`;
  }

  private readerConnection(): Promise<Connection> {
    const opening = this.reader.then((open) => (open?.ended.aborted === false ? open : Connection.open(this.address)));
    this.reader = opening.catch(() => undefined);
    return opening;
  }

  /** Reads one moment of the database. Undefined if no writer has made the tables yet. */
  private async reading<T>(work: (query: Query) => Promise<T>): Promise<T | undefined> {
    const connection = await this.readerConnection();
    return connection.transaction('REPEATABLE READ READ ONLY', async (query) =>
      (await hasTables(query, this.address.server)) ? work(query) : undefined,
    );
  }
}

/** The driver would otherwise hold a whole result in memory. Call it once in a transaction. */
async function* inPages<Row>(query: Query, sql: string, values: unknown[], pageRows: number): AsyncGenerator<Row> {
  await query(`DECLARE pages NO SCROLL CURSOR FOR ${sql}`, values);
  for (;;) {
    const rows = await query<Row>(`FETCH ${pageRows} FROM pages`);
    yield* rows;
    if (rows.length < pageRows) return;
  }
}
