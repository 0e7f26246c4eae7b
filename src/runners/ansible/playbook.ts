import { map } from '../../values/value.js';
import type { Operation, OperationResult } from '../operation.js';
import type { Environment } from '../process/environment.js';
import type { Child } from '../process/spawn.js';
import { OUTPUT_FILES, startInJob, supervise } from '../process/supervise.js';
import type { Job } from '../process/workspace.js';
import { formatInventory } from './inventory.js';
import { Report } from './report.js';
import { ansibleEnvironment, configFile } from './settings.js';
import { formatVariables } from './variables.js';

/** Starts `ansible-playbook` in a job, with these arguments and these additions to the run's environment. */
export type Launcher = (job: Job, args: readonly string[], additions: Environment) => Promise<Child>;

export function plainLauncher(program: string, env: Environment): Launcher {
  return (job, args, additions) => startInJob(job, [program, ...args], { ...ansibleEnvironment(env), ...additions });
}

export async function runPlaybook(operation: Operation, primary: string, launch: Launcher): Promise<OperationResult> {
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
  const report = new Report(additions.OPERA_REPORT, request.onTask);
  const outcome = await supervise(job, request, {
    style: 'ansible',
    start: () => launch(job, args, additions),
    onPoll: () => report.catchUp(),
  });
  report.catchUp();
  const { stdout, stderr } = outcome;
  return { failure: report.failure(outcome, connection.target, checkOnly), outputs: report.outputs(), stdout, stderr };
}
