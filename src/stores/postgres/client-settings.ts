import { existsSync, readFileSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { join } from 'node:path';
import { checkServerIdentity, type ConnectionOptions } from 'node:tls';
import type { ClientConfig } from 'pg';
import pgpass from 'pgpass';
import { refusal } from '../../diagnostics/diagnostic.js';
import { onDisk } from '../../source/disk.js';
import type { LibpqParameters } from './address.js';

// What libpq's parameters mean, as settings for the driver, whose own reading of a URL differs from psql's.

const CONNECT_SECONDS = 10;
const SOCKET_FOLDERS = ['/var/run/postgresql', '/tmp'];

/** Whether each try at a host is encrypted. `no-verify` is the driver's name for `require`. */
const TRIES: Readonly<Record<string, readonly boolean[]>> = {
  disable: [false],
  allow: [false, true],
  prefer: [true, false],
  require: [true],
  'no-verify': [true],
  'verify-ca': [true],
  'verify-full': [true],
};

/** A test that the session must pass, in SQL. */
const SESSION_TESTS: Readonly<Record<string, string | undefined>> = {
  any: undefined,
  'read-write': "current_setting('transaction_read_only') = 'off'",
  'read-only': "current_setting('transaction_read_only') = 'on'",
  primary: 'NOT pg_is_in_recovery()',
  standby: 'pg_is_in_recovery()',
};

function chosen<Choice>(name: string, value: string, choices: Readonly<Record<string, Choice>>): Choice {
  if (Object.hasOwn(choices, value)) return choices[value]!;
  throw refusal('bad-state-url', `The state URL's ${name} must be one of ${Object.keys(choices).join(', ')}.`);
}

export function sessionTestOf({ target_session_attrs: wanted = 'any' }: LibpqParameters): string | undefined {
  return chosen('target_session_attrs', wanted, SESSION_TESTS);
}

/** For each host in turn, the settings to try in turn. */
export function clientSettingsOf(parameters: LibpqParameters): ClientConfig[][] {
  const { host = '', hostaddr, port = '', dbname, password, ssl, connect_timeout: timeout, ...rest } = parameters;
  const unsupported = ['service', 'passfile'].find((name) => parameters[name]);
  if (unsupported)
    throw refusal(
      'bad-state-url',
      `The state URL's ${unsupported} is not supported.`,
      'Put the settings in the URL, and name a password file in PGPASSFILE.',
    );
  const implied =
    parameters.sslrootcert === 'system' ? 'verify-full' : ssl === 'true' || ssl === '1' ? 'require' : 'prefer';
  const mode = parameters.sslmode ?? implied;
  const [names, ports, addresses] = [host.split(','), port.split(','), hostaddr?.split(',')];
  return (addresses ?? names).map((given, index) => {
    const number = Number(ports[ports.length > 1 ? index : 0] || 5432);
    const address =
      given || (SOCKET_FOLDERS.find((folder) => existsSync(`${folder}/.s.PGSQL.${number}`)) ?? 'localhost');
    const user = rest.user ?? process.env.PGUSER ?? userInfo().username;
    const login = { host: address, port: number, user, database: dbname ?? process.env.PGDATABASE ?? user };
    const name = names[index] || address;
    return chosen('sslmode', address.startsWith('/') ? 'disable' : mode, TRIES).map((isEncrypted) => ({
      fallback_application_name: 'opera',
      ...Object.fromEntries(
        Object.entries(rest).filter(([key]) => /^(options|application_name|\w+_timeout)$/.test(key)),
      ),
      ...login,
      password:
        password ??
        process.env.PGPASSWORD ??
        (() => storedPassword({ ...login, host: name.startsWith('/') ? 'localhost' : name })),
      ssl: isEncrypted && tlsOptions(mode, name, parameters),
      connectionTimeoutMillis: Number(timeout ?? CONNECT_SECONDS) * 1000,
      keepAlive: true,
      keepAliveInitialDelayMillis: 5000,
    }));
  });
}

function storedPassword(login: object): Promise<string> {
  return new Promise((found) => pgpass(login, (password) => found(password ?? '')));
}

/** Where a `verify` mode has no root certificate, Node's own authorities stand in, and the name is checked too. */
function tlsOptions(mode: string, name: string, parameters: LibpqParameters): ConnectionOptions {
  const read = (parameter: string, usual: string): Buffer | undefined => {
    const path = parameters[parameter] ?? join(homedir(), '.postgresql', usual);
    return parameters[parameter] || existsSync(path) ? onDisk('read', path, () => readFileSync(path)) : undefined;
  };
  const ca = parameters.sslrootcert === 'system' ? undefined : read('sslrootcert', 'root.crt');
  return {
    ca,
    crl: read('sslcrl', 'root.crl'),
    cert: read('sslcert', 'postgresql.crt'),
    key: read('sslkey', 'postgresql.key'),
    passphrase: parameters.sslpassword,
    rejectUnauthorized: mode.startsWith('verify') || (ca !== undefined && mode !== 'no-verify'),
    checkServerIdentity: (_, certificate) =>
      mode === 'verify-full' || !ca ? checkServerIdentity(name, certificate) : undefined,
  };
}
