import { once } from 'node:events';
import { join as shellWords, quote } from 'shlex';
import { hasSensitive, map } from '../../values/value.js';
import type { Operation, OperationResult } from '../operation.js';
import { OUTPUT_FILES, supervise } from '../process/supervise.js';
import { fileVariablesOf } from './configuration.js';
import { formatInventory } from './inventory.js';
import type { Launcher } from './launcher.js';
import { Report } from './report.js';
import { configFile, factCacheOf } from './settings.js';
import { formatVariables } from './variables.js';

export async function runPlaybook(operation: Operation, primary: string, launcher: Launcher): Promise<OperationResult> {
  const { request, folder, connection, settings } = operation;
  const checkOnly = request.work.kind === 'check';
  const { host } = request;
  const args = writeArguments(operation, primary);
  const additions = {
    OPERA_REPORT: folder.path(OUTPUT_FILES.report),
    ANSIBLE_LOCAL_TEMP: folder.path('tmp'),
    // For the masters of hosts that the playbook adds or delegates to.
    ANSIBLE_SSH_CONTROL_PATH_DIR: connection.folder,
    ...factCacheOf(
      JSON.stringify([host.address, host.variables.filter(([, value]) => !hasSensitive(value))]),
      settings,
    ),
  };
  // Before the clock starts, and for no longer than the operation is wanted.
  if (!request.signal.aborted) await Promise.race([launcher.warmUp(), once(request.signal, 'abort')]);
  const report = new Report(additions.OPERA_REPORT, request.onTask);
  const outcome = await supervise(folder, request, {
    style: 'ansible',
    start: () => launcher.launch(folder, args, additions),
    onPoll: () => report.catchUp(),
  });
  report.catchUp();
  const { stdout, stderr } = outcome;
  return { failure: report.failure(outcome, connection.target, checkOnly), outputs: report.outputs(), stdout, stderr };
}

/** Writes what the playbook needs to run without us, and returns the command. */
export function playbookByHand(operation: Operation, primary: string): string {
  const { folder, env } = operation;
  const variables = fileVariablesOf(env).map(([name, path]) => `${name}=${quote(path)} `);
  return `(cd ${quote(folder.work)} && ${variables.join('')}ansible-playbook ${shellWords(writeArguments(operation, primary))})`;
}

/** Writes the files that `ansible-playbook` is to be given, and returns its arguments. */
function writeArguments({ request, folder, connection, env }: Operation, primary: string): string[] {
  folder.addFiles([configFile(env)]);
  return [
    // As in xOpera, `inventory_dir` is the working folder.
    ...['-i', folder.write('work/.inventory.json', formatInventory(request.host, connection))],
    ...['-e', `@${folder.write('inputs.json', formatVariables(map(request.inputs)))}`],
    ...(request.work.kind === 'check' ? ['--syntax-check'] : []),
    folder.workPath(primary),
  ];
}
