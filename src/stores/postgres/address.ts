import { refusal } from '../../diagnostics/diagnostic.js';
import { withoutPassword } from '../../support/url-passwords.js';

const URL_SHAPE = /^postgres(?:ql)?:\/\/(?:[^/?#]*@)?([^@/?#]*)(?:\/[^@?#]*)?(?:\?[^@#]*)?$/;
const HOST_SHAPE = /^(?:\[[\da-f:.]+\]|[\w.%-]*)(?::\d{1,5})?$/i;
const NAME_LENGTH = 200;

export interface Address {
  readonly url: string;
  /** The URL without its password, and without its parameters, which may hold one. */
  readonly server: string;
}

/** Strict about `@`, `#` and the host, because a password with a bare `/` or `?` would spill into them. */
export function parseAddress(url: string): Address {
  const host = URL_SHAPE.exec(url)?.[1];
  if (host === undefined || !HOST_SHAPE.test(host)) {
    throw refusal(
      'bad-state-url',
      'The state URL is not a valid PostgreSQL URL. It is not shown, as it may hold a password.',
      'Write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode any of / ? # @ % in the password.',
    );
  }
  return { url, server: withoutPassword(url).replace(/^postgresql:/, 'postgres:') };
}

export function checkDeploymentName(name: string): void {
  if (name !== '' && name.length <= NAME_LENGTH && !/[\p{Control}\p{Surrogate}]/u.test(name)) return;
  throw refusal('bad-deployment-name', `A deployment's name must be 1 to ${NAME_LENGTH} printable characters.`);
}
