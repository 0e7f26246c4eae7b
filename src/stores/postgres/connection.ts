import pg from 'pg';
import { messageOf, refusal, type OperaError } from '../../diagnostics/diagnostic.js';
import { codeOf } from '../error-code.js';
import type { Address } from './address.js';
import { clientSettingsOf, sessionTestOf } from './client-settings.js';

/** Statements carry a few megabytes at most, so a longer silence means that the server is gone. */
const STATEMENT_SECONDS = 120;
const HEARTBEAT_SECONDS = 2;
/** For statements that give the server no work. */
export const PROMPT_SECONDS = 10;

const NO_PERMISSION = '42501';
const DISK_FULL = '53100';
const UNKNOWN_DATABASE = '3D000';

export type Query = <Row = unknown>(sql: string, values?: unknown[]) => Promise<Row[]>;

/** One session, used for one piece of work at a time. It never reconnects: a new session would not hold the lock. */
export class Connection {
  private readonly ending = new AbortController();
  /** Aborts with an `OperaError`. */
  readonly ended: AbortSignal = this.ending.signal;
  private queue: Promise<unknown> = Promise.resolve();
  private heartbeat: NodeJS.Timeout | undefined;

  /** Takes the first host that answers and has a session of the kind that the address asks for. */
  static async open({ parameters, server }: Address): Promise<Connection> {
    const test = sessionTestOf(parameters);
    let cause: unknown;
    for (const tries of clientSettingsOf(parameters)) {
      for (const settings of tries) {
        const connection = new Connection(new pg.Client(settings), server);
        try {
          await connection.client.connect();
          if (!test || (await connection.client.query(`SELECT WHERE ${test}`)).rowCount) return connection;
          cause = new Error(`no host is ${parameters.target_session_attrs}`);
        } catch (thrown) {
          // A login that was refused says more than a second try, which the server's rules may turn away.
          if (settings === tries[0] || !(cause instanceof pg.DatabaseError)) cause = thrown;
        }
        connection.close();
        // Encryption makes no difference to a host that is not there, or to a password.
        if (/^(E(CONNREFUSED|NOTFOUND|HOSTUNREACH)|28P01)$/.test(codeOf(cause)) || /^timeout/.test(messageOf(cause)))
          break;
      }
    }
    throw cannotConnect(server, cause);
  }

  private constructor(
    private readonly client: pg.Client,
    private readonly server: string,
  ) {
    client.on('error', (thrown) => this.lose(messageOf(thrown)));
  }

  /** Runs statements that each stand alone. */
  use<T>(work: (query: Query) => Promise<T>, seconds = STATEMENT_SECONDS): Promise<T> {
    const result = this.queue.then(() => work((sql, values) => this.query(sql, values, seconds)));
    this.queue = result.catch(() => undefined);
    return result;
  }

  transaction<T>(mode: string, work: (query: Query) => Promise<T>): Promise<T> {
    return this.use(async (query) => {
      await query(`BEGIN ISOLATION LEVEL ${mode}`);
      try {
        const result = await work(query);
        await query('COMMIT');
        return result;
      } catch (thrown) {
        await query('ROLLBACK').catch(() => this.lose('a transaction could not be undone'));
        throw thrown;
      }
    });
  }

  /** Notices a silent server before the server gives up on this session, and keeps idle timeouts away. */
  keepWatch(): void {
    if (this.ended.aborted) return;
    const beat = (): void =>
      void this.use((query) => query('SELECT'), PROMPT_SECONDS).then(
        () => this.keepWatch(),
        (thrown) => this.lose(messageOf(thrown)),
      );
    this.heartbeat = setTimeout(beat, HEARTBEAT_SECONDS * 1000).unref();
  }

  /** Says goodbye, but does not wait for a server that may never answer. */
  abandon(reason: OperaError): void {
    if (this.ended.aborted) return;
    clearTimeout(this.heartbeat);
    this.ending.abort(reason);
    this.client.end().catch(() => undefined);
    this.client.connection.stream.destroy();
  }

  close(): void {
    this.lose('it was closed');
  }

  private lose(cause: string): void {
    const hint = 'Everything committed so far is intact. When the server is back, run the command again.';
    this.abandon(refusal('connection-lost', `Lost the connection to ${this.server}: ${cause}.`, hint));
  }

  private async query<Row>(sql: string, values: unknown[] | undefined, seconds: number): Promise<Row[]> {
    this.ended.throwIfAborted();
    let answered = false;
    // If this process was busy, the answer may be waiting unread; the immediate runs after it is read.
    const giveUp = (): unknown => setImmediate(() => answered || this.lose(`no answer in ${seconds} seconds`));
    const deadline = setTimeout(giveUp, seconds * 1000);
    try {
      return (await this.client.query(sql, values)).rows as Row[];
    } catch (thrown) {
      // Classes 08 and 57P are the server's ways of ending a session.
      if (thrown instanceof pg.DatabaseError && !/^(08|57P)/.test(codeOf(thrown))) throw rejected(this.server, thrown);
      this.lose(messageOf(thrown));
      throw this.ended.reason;
    } finally {
      answered = true;
      clearTimeout(deadline);
    }
  }
}

function cannotConnect(server: string, thrown: unknown): OperaError {
  const cause = messageOf(thrown) || codeOf(thrown);
  if (codeOf(thrown).startsWith('28') || cause.startsWith('SASL')) {
    const why = /password must be a|empty password/.test(cause) ? 'it wants a password' : cause;
    const hint = 'Check the user and the password, in the URL or in PGPASSWORD.';
    return refusal('database-login', `${server} refused the login: ${why}.`, hint);
  }
  if (codeOf(thrown) === UNKNOWN_DATABASE) {
    const hint = 'Correct the URL, or create the database; opera makes only its tables.';
    return refusal('unknown-database', `Cannot open ${server}: ${cause}.`, hint);
  }
  const hint = 'Check the URL, and that the server is running and can be reached from here.';
  return refusal('database-unreachable', `Cannot connect to ${server}: ${cause}.`, hint);
}

function rejected(server: string, thrown: pg.DatabaseError): OperaError {
  const message = `${server} refused a statement: ${thrown.message}.`;
  if (thrown.code === DISK_FULL) return refusal('disk-full', message, 'Make space there, then run the command again.');
  const rights = 'Readers need SELECT on the opera_* tables, writers all rights on them, and the first one CREATE.';
  return refusal('database-error', message, thrown.code === NO_PERMISSION ? rights : undefined);
}
