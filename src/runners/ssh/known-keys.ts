// A node's keys are kept as a known_hosts file, which also holds those of the hosts that its playbooks delegate to.
// The file's first line names the node itself: with its key, or in a comment if another host was met first.

import type { Target } from './target.js';

/** As ssh writes it. Unset for an address that only Ansible can work out. */
function nameOf({ address, port = '22' }: Target): string | undefined {
  const host = address.slice(address.lastIndexOf('@') + 1).toLowerCase();
  const name = port === '22' ? host : `[${host}]:${port}`;
  return /[\s{]/.test(name) ? undefined : name;
}

const nameIn = (line: string): string => line.replace(/^# /, '').split(' ')[0]!;

/** The keys to check the target against. The node's own key holds at a new address or port too. */
export function keysFor(target: Target, knownHosts: string): string {
  const lines = knownHosts.split('\n').filter(Boolean);
  const name = nameOf(target);
  const own = lines.filter((line) => line.startsWith(`${nameIn(lines[0]!)} `));
  const hasMoved = name !== undefined && !lines.some((line) => line.startsWith(`${name} `));
  const moved = hasMoved ? own.map((line) => name + line.slice(line.indexOf(' '))) : [];
  return [...lines, ...moved].map((line) => `${line}\n`).join('');
}

/** The keys that the first operation on a node has met, with the node named first. */
export function withOwnNameFirst(target: Target, keys: string): string {
  const name = nameOf(target) ?? '';
  return keys === '' || nameIn(keys) === name ? keys : `# ${name}\n${keys}`;
}
