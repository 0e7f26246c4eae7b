import { refusal } from '../../diagnostics/diagnostic.js';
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

/** The schemas that hold opera's tables, whether or not this role may use them. */
const SCHEMAS = `
  SELECT nspname AS name, quote_ident(nspname) AS quoted, pg_table_is_visible(pg_class.oid) AS visible,
    has_schema_privilege(pg_namespace.oid, 'USAGE') AS usable, has_table_privilege(pg_class.oid, 'SELECT') AS readable,
    CASE nspname WHEN current_user THEN '"$user"' END = ANY (path) OR quote_ident(nspname) = ANY (path) OR nspname = ANY (path) AS named
  FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace,
    regexp_split_to_array(current_setting('search_path'), '\\s*,\\s*') AS path
  WHERE relname = 'opera_documents' ORDER BY 1`;

interface SchemaRow {
  readonly name: string;
  readonly quoted: string;
  readonly visible: boolean;
  readonly usable: boolean;
  readonly readable: boolean;
  readonly named: boolean | null;
}

/** The other schemas in which this role can see a deployment of that name. */
export async function otherSchemasWith(query: Query, deployment: string): Promise<string[]> {
  const found: string[] = [];
  for (const { name, quoted, visible, usable, readable } of await query<SchemaRow>(SCHEMAS)) {
    const sql = `SELECT FROM ${quoted}.opera_documents WHERE deployment = $1 LIMIT 1`;
    if (usable && readable && !visible && (await query(sql, [deployment])).length > 0) found.push(name);
  }
  return found;
}

/** Refuses tables of a newer format, and those that the search path passes over because the role may not use their schema. */
export async function hasTables(query: Query, server: string): Promise<boolean> {
  const found = await query(
    "SELECT WHERE coalesce(to_regclass('opera_format'), to_regclass('opera_documents')) IS NOT NULL",
  );
  if (found.length === 0) {
    const closed = (await query<SchemaRow>(SCHEMAS)).find(({ named, usable }) => named && !usable);
    if (!closed) return false;
    const message = `${server} keeps its state in the schema ${closed.name}, which this role has no permission to use.`;
    throw refusal('database-error', message, `Grant it USAGE ON SCHEMA ${closed.quoted}.`);
  }
  const [row] = await query<{ version: number }>('SELECT max(version) AS version FROM opera_format');
  if (row!.version > FORMAT) throw newerFormat(server, row!.version, FORMAT);
  return true;
}

/** Call it in a transaction. */
export async function createTables(query: Query): Promise<void> {
  await query(`SELECT pg_advisory_xact_lock(${CREATION_LOCK})`);
  await query(TABLES);
}
