import { readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Workspace } from '../process/workspace.js';
import { keysFor } from './known-keys.js';
import type { Target } from './target.js';

const KNOWN_HOSTS = 'known_hosts';
const PERSIST_SECONDS = 60;

/** A folder for SSH masters and the keys that they were checked against, lent to one operation at a time. */
export interface Connection {
  readonly folder: string;
  readonly target: Target;
  /** Options for ssh. They go before the user's, since ssh keeps the first value it is given. */
  readonly options: readonly string[];
  readonly era: number;
}

interface Idle extends Connection {
  readonly since: number;
}

export class Connections {
  private idle: Idle[] = [];
  /** Counts, by address, the times that a host was met with no trusted key: it may be a new machine each time. */
  private readonly eras = new Map<string, number>();

  constructor(private readonly workspace: Workspace) {}

  /** Reuses a connection only if it was made with the same settings and checked against the same keys. */
  async borrow(target: Target, knownHosts: string): Promise<Connection> {
    const keys = keysFor(target, knownHosts);
    const era = (this.eras.get(target.address) ?? 0) + (keys === '' ? 1 : 0);
    this.eras.set(target.address, era);
    // A module server's session keeps a master from expiring by itself, even if the host has gone silent.
    const isStale = (idle: Idle): boolean => idle.era !== era || Date.now() - idle.since > PERSIST_SECONDS * 1000;
    const stale = this.take((idle) => idle.target.address === target.address && isStale(idle));
    await Promise.all(stale.map((connection) => this.close(connection)));

    const settings = JSON.stringify(target);
    const [match, ...spare] = this.take((idle) => JSON.stringify(idle.target) === settings && keysOf(idle) === keys);
    this.idle.push(...spare);
    if (match) return match;

    const folder = this.workspace.newSocketFolder();
    writeFileSync(join(folder, KNOWN_HOSTS), keys);
    return {
      folder,
      target,
      era,
      options: asOptions([...keySettings(join(folder, KNOWN_HOSTS), target), ...masterSettings(folder)]),
    };
  }

  /** Returns the host's keys as they are now. */
  async giveBack(connection: Connection, healthy: boolean): Promise<string> {
    const keys = keysOf(connection);
    const { connection: kind, checksKeys, address } = connection.target;
    const reusable = healthy && kind === 'ssh' && checksKeys && connection.era === this.eras.get(address);
    if (reusable && keys !== '') this.idle.push({ ...connection, since: Date.now() });
    else await this.close(connection);
    return keys;
  }

  private take(test: (connection: Idle) => boolean): Idle[] {
    const taken = this.idle.filter(test);
    this.idle = this.idle.filter((connection) => !taken.includes(connection));
    return taken;
  }

  private async close({ folder }: Connection): Promise<void> {
    const hasMasters = readdirSync(folder, { withFileTypes: true }).some((file) => file.isSocket());
    if (hasMasters) await this.workspace.closeSockets(folder);
    else rmSync(folder, { recursive: true });
  }
}

function keysOf({ folder }: Connection): string {
  return readFileSync(join(folder, KNOWN_HOSTS), 'utf8');
}

/** A connection that trusts the same keys, keeps them in `folder`, and needs nothing of this run. */
export function standaloneConnection(connection: Connection, folder: string): Connection {
  writeFileSync(join(folder, KNOWN_HOSTS), keysOf(connection));
  return { ...connection, folder, options: asOptions(keySettings(join(folder, KNOWN_HOSTS), connection.target)) };
}

/** The options for another host, which is checked against the keys in `file`. */
export function optionsWithKeys({ folder, options }: Connection, file: string, target: Target): string[] {
  return asOptions([
    ...keySettings(file, target),
    ...(options.includes('ControlMaster=auto') ? masterSettings(folder) : []),
  ]);
}

function keySettings(file: string, { checksKeys }: Target): string[] {
  return [
    `StrictHostKeyChecking=${checksKeys ? 'accept-new' : 'no'}`,
    `UserKnownHostsFile=${checksKeys ? file : '/dev/null'}`,
    'GlobalKnownHostsFile=/dev/null',
    'HashKnownHosts=no',
    'UpdateHostKeys=no',
    'CheckHostIP=no',
  ];
}

function masterSettings(folder: string): string[] {
  return ['ControlMaster=auto', `ControlPersist=${PERSIST_SECONDS}s`, `ControlPath=${folder}/%C`];
}

function asOptions(settings: readonly string[]): string[] {
  return settings.flatMap((setting) => ['-o', setting]);
}
