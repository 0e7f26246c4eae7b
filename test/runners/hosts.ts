import { spawnSync } from 'node:child_process';
import { userInfo } from 'node:os';
import { afterAll, beforeAll } from 'vitest';
import type { Host } from '../../src/executor/runner.js';
import { startSshd, type Sshd } from '../support/sshd.js';
import { entriesOf } from './harness.js';

/** Keywords by which the user becomes itself. That takes every step of sudo, given ANSIBLE_BECOME_ALLOW_SAME_USER. */
export const SUDO = { become: true, become_method: 'sudo', become_user: userInfo().username };
export const MAY_SUDO = spawnSync('sudo', ['-n', '-u', SUDO.become_user, 'true']).status === 0;

/** Keeps a server running for the enclosing suite. */
export function useSshd(): () => Sshd {
  let sshd: Sshd;
  beforeAll(async () => void (sshd = await startSshd()));
  afterAll(() => sshd?.stop());
  return () => sshd;
}

export function hostOf(sshd: Sshd, knownHosts = '', variables: object = {}): Host {
  return { address: sshd.address, knownHosts, variables: entriesOf({ ...sshd.variables, ...variables }) };
}
