import { afterAll, beforeAll } from 'vitest';
import type { Host } from '../../src/executor/runner.js';
import { startSshd, type Sshd } from '../support/sshd.js';
import { entriesOf } from './harness.js';

/** Keeps a server running for the enclosing suite. */
export function useSshd(): () => Sshd {
  let sshd: Sshd;
  beforeAll(async () => void (sshd = await startSshd()));
  afterAll(() => sshd?.stop());
  return () => sshd;
}

export function hostOf(sshd: Sshd, knownHosts = '', variables: object = {}): Host {
  const settings = {
    ansible_port: sshd.port,
    ansible_user: sshd.user,
    ansible_ssh_private_key_file: sshd.identityFile,
    ansible_remote_tmp: `${sshd.home}/tmp`,
  };
  return { address: sshd.address, knownHosts, variables: entriesOf({ ...settings, ...variables }) };
}
