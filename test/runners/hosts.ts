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
  return { address: sshd.address, knownHosts, variables: entriesOf({ ...sshd.variables, ...variables }) };
}
