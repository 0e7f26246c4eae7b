import { once } from 'node:events';
import { map } from '../../values/value.js';
import type { Operation, OperationResult } from '../operation.js';
import { OUTPUT_FILES, supervise } from '../process/supervise.js';
import { formatInventory } from './inventory.js';
import type { Launcher } from './launcher.js';
import { Report } from './report.js';
import { configFile } from './settings.js';
import { formatVariables } from './variables.js';

export async function runPlaybook(operation: Operation, primary: string, launcher: Launcher): Promise<OperationResult> {
  const { request, job, connection, env } = operation;
  const checkOnly = request.work.kind === 'check';
  job.addFiles([configFile(env)]);
  const args = [
    ...['-i', job.write('inventory.json', formatInventory(request.host, connection))],
    ...['-e', `@${job.write('inputs.json', formatVariables(map(request.inputs)))}`],
    ...(checkOnly ? ['--syntax-check'] : []),
    job.workPath(primary),
  ];
  const additions = {
    OPERA_REPORT: job.path(OUTPUT_FILES.report),
    ANSIBLE_LOCAL_TEMP: job.path('tmp'),
    // For the masters of hosts that the playbook adds or delegates to.
    ANSIBLE_SSH_CONTROL_PATH_DIR: connection.folder,
  };
  // Before the clock starts, and for no longer than the operation is wanted.
  if (!request.signal.aborted) await Promise.race([launcher.warmUp(), once(request.signal, 'abort')]);
  const report = new Report(additions.OPERA_REPORT, request.onTask);
  const outcome = await supervise(job, request, {
    style: 'ansible',
    start: () => launcher.launch(job, args, additions),
    onPoll: () => report.catchUp(),
  });
  report.catchUp();
  const { stdout, stderr } = outcome;
  return { failure: report.failure(outcome, connection.target, checkOnly), outputs: report.outputs(), stdout, stderr };
}
