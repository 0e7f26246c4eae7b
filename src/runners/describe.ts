import { error, messageOf, warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import { withAbsoluteFiles } from './ansible/configuration.js';
import { askVersions, type Versions } from './ansible/installation.js';
import { Launcher } from './ansible/launcher.js';
import { findProgram, inheritedEnvironment, type Environment } from './process/environment.js';
import { capture } from './process/spawn.js';
import { Workspace } from './process/workspace.js';
import { missingPrograms } from './requirements.js';

export interface Program {
  readonly path: string;
  readonly version?: string;
}

export interface RunnerDescription {
  readonly ansible?: Program;
  /** The one that Ansible runs on. */
  readonly python?: Program;
  readonly ssh?: Program;
  readonly mode: 'warm' | 'plain';
  /** Why that mode, as a phrase. */
  readonly reason: string;
  /** Errors keep playbooks from running; warnings concern only some operations. */
  readonly problems: readonly Diagnostic[];
}

const SUPPORTED_MINORS = { oldest: 14, newest: 20 };

/** Examines this machine, and really tries the warm helper. */
export async function describeRunner(processEnv: NodeJS.ProcessEnv): Promise<RunnerDescription> {
  const env = withAbsoluteFiles(inheritedEnvironment(processEnv));
  const [ansible, ssh] = [findProgram('ansible-playbook', env), findProgram('ssh', env)];
  const [versions, sshBanner, whyPlain] = await Promise.all([
    ansible === undefined ? undefined : askVersions(ansible, env),
    ssh === undefined ? undefined : capture(ssh, ['-V'], env),
    tryHelper(env).catch(messageOf),
  ]);
  const scripts = [
    { language: 'bash', remote: false },
    { language: 'python', remote: false },
    { language: 'bash', remote: true },
  ] as const;
  return {
    ansible: ansible === undefined ? undefined : { path: ansible, version: versions?.ansible },
    python: versions?.pythonPath === undefined ? undefined : { path: versions.pythonPath, version: versions.python },
    ssh: ssh === undefined ? undefined : { path: ssh, version: /OpenSSH_([^\s,]+)/.exec(sshBanner?.text ?? '')?.[1] },
    mode: whyPlain === undefined ? 'warm' : 'plain',
    reason: whyPlain ?? 'the helper passed its self-check',
    problems: [
      ...missingPrograms([{ language: 'ansible', remote: false }], env),
      ...(versions ? versionProblems(versions) : []),
      ...missingPrograms(scripts, env).map((problem): Diagnostic => ({ ...problem, severity: 'warning' })),
    ],
  };
}

async function tryHelper(env: Environment): Promise<string | undefined> {
  const workspace = await Workspace.open(env);
  try {
    return await new Launcher(workspace, env, { onWarning: () => undefined }).warmUp();
  } finally {
    await workspace.close();
  }
}

function versionProblems({ ansible, problem }: Versions): Diagnostic[] {
  const { oldest, newest } = SUPPORTED_MINORS;
  const hint = `Install ansible-core 2.${oldest} to 2.${newest}.`;
  if (problem !== undefined) return [error('broken-ansible', `ansible-playbook does not start: ${problem}`, hint)];
  const minor = Number(/^2\.(\d+)/.exec(ansible ?? '')?.[1]);
  if (minor >= oldest && minor <= newest) return [];
  return [warning('unsupported-ansible', `Ansible ${ansible ?? 'of an unknown version'} is not supported.`, hint)];
}
