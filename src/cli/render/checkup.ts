import type { Checkup } from '../../commands/doctor.js';
import type { Program } from '../../runners/describe.js';
import { table } from './words.js';

const UNKNOWN = 'unknown';

export function renderCheckup({ runner, store }: Checkup, version: string): string {
  const program = (found: Program | undefined): string =>
    found ? `${found.version ?? 'of an unknown version'} (${found.path})` : runner ? 'not found' : UNKNOWN;
  const { location = UNKNOWN, status = UNKNOWN, holder, encrypted } = store;
  const lock = holder
    ? `held by ${holder.user}@${holder.machine} for '${holder.command}' (process ${holder.pid}) since ${holder.since}`
    : 'free';
  return table([
    ['opera', version],
    ['Node.js', program({ path: process.execPath, version: process.versions.node })],
    ['Ansible', program(runner?.ansible)],
    ['Python', program(runner?.python)],
    ['SSH', program(runner?.ssh)],
    ['Runner', runner ? `${runner.mode}: ${runner.reason}` : UNKNOWN],
    ['Store', location],
    ['State', encrypted ? `${status}, encrypted` : status],
    ['Lock', holder === undefined ? UNKNOWN : lock],
  ]);
}
