import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { posix } from 'node:path';
import { join as shellWords, quote } from 'shlex';
import type { ProjectRun } from '../../executor/runner.js';
import { hasSensitive, map } from '../../values/value.js';
import type { Operation, OperationResult } from '../operation.js';
import { OUTPUT_FILES, supervise } from '../process/supervise.js';
import { fileVariablesOf } from './configuration.js';
import { formatInventory, formatProjectInventory } from './inventory.js';
import type { Launcher } from './launcher.js';
import { Report } from './report.js';
import { configFile, factCacheOf } from './settings.js';
import { formatVariables } from './variables.js';

export async function runPlaybook(operation: Operation, primary: string, launcher: Launcher): Promise<OperationResult> {
  const { request, folder, connection, settings } = operation;
  const checkOnly = request.work.kind === 'check';
  const args = writeArguments(operation, primary);
  const additions = {
    OPERA_REPORT: folder.path(OUTPUT_FILES.report),
    ANSIBLE_LOCAL_TEMP: folder.path('tmp'),
    // For the masters of hosts that the playbook adds or delegates to.
    ANSIBLE_SSH_CONTROL_PATH_DIR: connection.folder,
    ...factCacheOf(factOwnerOf(operation), settings),
  };
  // Before the clock starts, and for no longer than the operation is wanted.
  if (!request.signal.aborted) await Promise.race([launcher.warmUp(), once(request.signal, 'abort')]);
  const report = new Report(additions.OPERA_REPORT, request);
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

/** In a project hosts have names of their own, which only another environment uses again. */
function factOwnerOf({ request: { host, project }, environment }: Operation): string | undefined {
  return project
    ? environment
    : JSON.stringify([host.address, host.variables.filter(([, value]) => !hasSensitive(value))]);
}

/** Ansible reads `group_vars` and `host_vars` beside each of these. The last holds the hosts, and is `inventory_dir`. */
export function inventoryPaths(project: ProjectRun | undefined): string[] {
  return (project?.variableFolders ?? ['.']).map((folder) => posix.join(folder, '.inventory.json'));
}

/** Writes the files that `ansible-playbook` is to be given, and returns its arguments. */
function writeArguments(operation: Operation, primary: string): string[] {
  const { request, folder, connection, env } = operation;
  const { project } = request;
  if (!project) folder.addFiles([configFile(env)]);
  const inventory = project ? formatProjectInventory(project, operation) : formatInventory(request.host, connection);
  const paths = inventoryPaths(project).map((path) => folder.workPath(path));
  for (const path of paths) writeFileSync(path, path === paths.at(-1) ? inventory : '{"all": {}}', { mode: 0o600 });
  return [
    ...paths.flatMap((path) => ['-i', path]),
    ...(project ? ['--limit', `${project.own.name},localhost`] : []),
    ...['-e', `@${folder.write('inputs.json', formatVariables(map(request.inputs)))}`],
    ...(request.work.kind === 'check' ? ['--syntax-check'] : []),
    folder.workPath(primary),
  ];
}
