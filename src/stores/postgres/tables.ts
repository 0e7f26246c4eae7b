import { newerFormat } from '../newer-format.js';
import type { Query } from './connection.js';

const FORMAT = 1;
/** An advisory lock that orders first writers; the number spells "opera". */
const CREATION_LOCK = 0x6f70657261;

/** A backup is a copy under the name `<deployment>/backup/<number>`. */
export const BACKUP_INFIX = '/backup/';

// Keys and texts are bytea because text cannot hold U+0000, and keys are hashed because an index entry is bounded.
const TABLES = `
  CREATE TABLE IF NOT EXISTS opera_format (version integer PRIMARY KEY);
  CREATE TABLE IF NOT EXISTS opera_locks (
    deployment text PRIMARY KEY, backend integer NOT NULL, token text NOT NULL, holder text NOT NULL);
  CREATE TABLE IF NOT EXISTS opera_documents (
    deployment text, key_hash bytea, key bytea NOT NULL, content bytea NOT NULL, PRIMARY KEY (deployment, key_hash));
  CREATE TABLE IF NOT EXISTS opera_blobs (
    deployment text, name text, part integer, content bytea NOT NULL, PRIMARY KEY (deployment, name, part));
  INSERT INTO opera_format SELECT ${FORMAT} WHERE NOT EXISTS (SELECT FROM opera_format)`;

/** Refuses tables of a newer format. */
export async function hasTables(query: Query, server: string): Promise<boolean> {
  const found = await query("SELECT WHERE to_regclass('opera_format') IS NOT NULL");
  if (found.length === 0) return false;
  const [row] = await query<{ version: number }>('SELECT max(version) AS version FROM opera_format');
  if (row!.version > FORMAT) throw newerFormat(server, row!.version, FORMAT);
  return true;
}

/** Call it in a transaction. */
export async function createTables(query: Query): Promise<void> {
  await query(`SELECT pg_advisory_xact_lock(${CREATION_LOCK})`);
  await query(TABLES);
}
