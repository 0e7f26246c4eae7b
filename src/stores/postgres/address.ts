import { unescape } from 'node:querystring';
import { refusal } from '../../diagnostics/diagnostic.js';
import { withoutPassword } from '../../support/url-passwords.js';

const URL_SHAPE = /^postgres(?:ql)?:\/\/(?:([^/?#]*)@)?([^@/?#]*)(?:\/([^@?#]*))?(?:\?([^@#]*))?$/;
const HOST_SHAPE = /^(?:\[([\da-f:.]+)\]|([\w.%-]*))(?::(\d{1,5}))?$/i;
const NAME_LENGTH = 200;

/** The variables that libpq reads for parameters that the URL leaves out. The driver reads those for the login itself. */
const VARIABLES = {
  host: 'PGHOST',
  hostaddr: 'PGHOSTADDR',
  port: 'PGPORT',
  sslmode: 'PGSSLMODE',
  sslrootcert: 'PGSSLROOTCERT',
  sslcert: 'PGSSLCERT',
  sslkey: 'PGSSLKEY',
  sslcrl: 'PGSSLCRL',
  connect_timeout: 'PGCONNECT_TIMEOUT',
  target_session_attrs: 'PGTARGETSESSIONATTRS',
};

/** By libpq's names, such as `dbname` and `sslmode`. `host` and `port` may be lists. */
export type LibpqParameters = Readonly<Partial<Record<string, string>>>;

export interface Address {
  readonly parameters: LibpqParameters;
  /** The URL without its password, and without its parameters, which may hold one. */
  readonly server: string;
}

/** Reads a URL as libpq does. Strict about `@`, `#` and the hosts, because a password with a bare `/` or `?` would spill into them. */
export function parseAddress(url: string): Address {
  const [, login = '', authority, dbname = '', query = ''] = URL_SHAPE.exec(url) ?? [];
  const hosts = authority?.split(',').map((host) => HOST_SHAPE.exec(host));
  if (!hosts?.every((host) => host !== null)) {
    throw refusal(
      'bad-state-url',
      'The state URL is not a valid PostgreSQL URL. It is not shown, as it may hold a password.',
      'Write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode any of / ? # @ % in the password.',
    );
  }
  const [user, password] = login.split(/:(.*)/s);
  const host = hosts.map(([, bracketed, name]) => bracketed ?? name).join();
  const port = hosts.map((parts) => parts[3]).join();
  const written = [
    ...Object.entries({ user, password, host, port, dbname }),
    ...query.split('&').map((pair) => pair.split(/=(.*)/s)),
  ];
  const pairs = [
    ...Object.entries(VARIABLES).map(([name, variable]) => [name, process.env[variable]]),
    ...written.map(([name, value]) => [name, unescape(value ?? '')]),
  ];
  const parameters = Object.fromEntries(pairs.filter(([, value]) => value)) as LibpqParameters;
  return { parameters, server: withoutPassword(url).replace(/^postgresql:/, 'postgres:') };
}

export function checkDeploymentName(name: string): void {
  if (name !== '' && name.length <= NAME_LENGTH && !/[\p{Control}\p{Surrogate}]/u.test(name)) return;
  throw refusal('bad-deployment-name', `A deployment's name must be 1 to ${NAME_LENGTH} printable characters.`);
}
