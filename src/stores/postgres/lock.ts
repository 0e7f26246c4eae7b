/** The lock is an advisory lock of the writer's session. A row in opera_locks only says whose session that is. */
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { LockHolder } from '../../storage/store.js';
import { sha256 } from '../../support/sha256.js';
import type { LockAttempt } from '../locking.js';
import type { Query } from './connection.js';

/** The table's id keeps apart the deployments of different schemas. */
const LOCK_CLASS = "'opera_locks'::regclass::oid";
const SETTLING_TRIES = 5;
const SETTLING_MILLISECONDS = 30;

/** The server drops a silent writer after about 30 seconds, and answers a commit only when it is on disk. */
export const WRITER_SETTINGS = `
  SELECT set_config(name, wanted, false)
  FROM (VALUES ('tcp_keepalives_idle', '15'), ('tcp_keepalives_interval', '5'), ('tcp_keepalives_count', '3'),
               ('tcp_user_timeout', '30000'), ('synchronous_commit', 'on')) AS settings (name, wanted)
  WHERE CASE name WHEN 'synchronous_commit' THEN current_setting(name) = 'off'
                  ELSE current_setting(name, true) IS NOT NULL END`;

function lockNumber(deployment: string): number {
  return Number.parseInt(sha256(deployment).slice(0, 8), 16) >>> 1;
}

/** What is taken is a token for `stillHolds`. */
export async function tryLock(query: Query, deployment: string, holder: LockHolder): Promise<LockAttempt<string>> {
  // A session outlives its process by a moment, and a winner needs a moment to say who it is.
  for (let tries = 1; ; tries++) {
    const won = await query(`SELECT WHERE pg_try_advisory_lock(${LOCK_CLASS}::int, $1)`, [lockNumber(deployment)]);
    if (won.length > 0) break;
    if (tries === SETTLING_TRIES) return { heldBy: await findHolder(query, deployment) };
    await sleep(SETTLING_MILLISECONDS);
  }
  const token = randomUUID();
  await query(
    `INSERT INTO opera_locks VALUES ($1, pg_backend_pid(), $2, $3) ON CONFLICT (deployment)
     DO UPDATE SET backend = excluded.backend, token = excluded.token, holder = excluded.holder`,
    [deployment, token, JSON.stringify(holder)],
  );
  return { taken: token };
}

export async function findHolder(query: Query, deployment: string): Promise<LockHolder | undefined> {
  const [row] = await query<{ holder: string }>(
    `SELECT holder FROM opera_locks JOIN pg_locks ON pid = backend
     WHERE deployment = $1 AND locktype = 'advisory' AND granted AND classid = ${LOCK_CLASS} AND objid = $2`,
    [deployment, lockNumber(deployment)],
  );
  return row && (JSON.parse(row.holder) as LockHolder);
}

/** Keeps later writers out until the transaction ends, even behind a pooler that moves clients between sessions. */
export async function stillHolds(query: Query, deployment: string, token: string): Promise<boolean> {
  const rows = await query('SELECT FROM opera_locks WHERE deployment = $1 AND token = $2 FOR SHARE', [
    deployment,
    token,
  ]);
  return rows.length > 0;
}

export async function unlock(query: Query, deployment: string, token: string): Promise<void> {
  await query('DELETE FROM opera_locks WHERE deployment = $1 AND token = $2', [deployment, token]);
  await query('SELECT pg_advisory_unlock_all()');
}
