import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, say, succeeds } from './programs.js';

const ENVIRONMENT = join(ROOT, '.tools', 'ansible');
const SUPPORTED = 'ansible-core>=2.14,<2.21';

export const LOCAL_ANSIBLE_BIN = join(ENVIRONMENT, 'bin');

/** Tries a Python virtual environment. Failing is normal on a machine without venv or a package index. */
export function installLocalAnsible() {
  say('installing ansible-core into .tools');
  // Without retries, an index that cannot be reached costs a moment instead of minutes.
  const pip = ['-m', 'pip', 'install', '--retries', '0', '--timeout', '10', '--no-input', SUPPORTED];
  const installed =
    succeeds(['python3', '-m', 'venv', '--clear', ENVIRONMENT], { stdio: 'ignore' }) &&
    succeeds([join(LOCAL_ANSIBLE_BIN, 'python'), ...pip], { stdio: 'ignore' });
  if (installed) return;
  rmSync(ENVIRONMENT, { recursive: true, force: true });
  say('that needs Python 3 with venv, and pip must reach its index; trying the system instead');
}
