import { messageOf, warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { findProgram, type Environment } from '../process/environment.js';
import type { Child } from '../process/spawn.js';
import { startInFolder } from '../process/supervise.js';
import type { ProcessFolder, Workspace } from '../process/workspace.js';
import { effectiveSettings, namedConfig } from './configuration.js';
import { Helper } from './helper.js';
import { findEntryPoint } from './installation.js';
import { ansibleEnvironment, configFile } from './settings.js';

export interface LauncherEvents {
  onWarning(diagnostic: Diagnostic): void;
  onDebug?(message: string): void;
}

/** Starts playbooks: as forks of the warm helper when it can, else as plain `ansible-playbook`. */
export class Launcher {
  private readonly program?: string;
  /** The helper once its process exists, or why there is none. */
  private helper?: Promise<Helper | string>;
  private readonly cancelled = new AbortController();
  private hasWarned = false;

  constructor(
    private readonly workspace: Workspace,
    private readonly env: Environment,
    private readonly events: LauncherEvents,
    /** The copy of the Ansible project that all its playbooks run in, and the settings found there. */
    private readonly project?: { readonly folder: string; readonly settings: Environment },
  ) {
    this.program = findProgram('ansible-playbook', env);
  }

  /** Waits for the helper, starting it if need be. Gives the reason if playbooks will run plain. */
  async warmUp(): Promise<string | undefined> {
    const helper = await this.settledHelper();
    return typeof helper === 'string' ? helper : helper.problem;
  }

  /** Runs `ansible-playbook` in a folder, with these arguments and these additions to the run's environment. */
  async launch(folder: ProcessFolder, args: readonly string[], additions: Environment): Promise<Child> {
    // Another operation may retire this helper while we wait for it.
    const asked = this.helper;
    const helper = await this.settledHelper();
    if (typeof helper === 'string' || helper.problem !== undefined) {
      this.warnOnce(typeof helper === 'string' ? helper : helper.problem!);
    } else if (asked === this.helper) {
      const child = await helper.launch(folder, args, additions);
      if (typeof child !== 'string') return child;
      this.events.onDebug?.(`Replacing the warm helper: ${child}`);
      if (asked === this.helper) this.helper = undefined;
      helper.retire();
    }
    const command = [this.program ?? 'ansible-playbook', ...args] as const;
    return startInFolder(folder, command, { ...this.environment(), ...additions });
  }

  /** Starts no helper from now on. One that is still warming up has a folder in the workspace, and ends with that. */
  async close(): Promise<void> {
    this.cancelled.abort();
    const helper = await this.helper;
    if (typeof helper === 'object') await helper.close();
  }

  private async settledHelper(): Promise<Helper | string> {
    const helper = await (this.helper ??= this.startHelper().catch(messageOf));
    if (typeof helper !== 'string') await helper.settled;
    return helper;
  }

  private async startHelper(): Promise<Helper | string> {
    const { program, env, cancelled } = this;
    const choice = env.OPERA_ANSIBLE || 'warm';
    if (choice === 'plain') return 'OPERA_ANSIBLE is plain';
    if (choice !== 'warm') return `OPERA_ANSIBLE is '${choice}', which is neither warm nor plain`;
    if (program === undefined) return 'ansible-playbook is not on PATH';
    const entryPoint = await findEntryPoint(program, env, cancelled.signal);
    if (entryPoint === undefined) return `${program} is not Ansible's own Python script`;
    if (cancelled.signal.aborted) return 'the run has ended';
    this.events.onDebug?.(`Starting the warm helper with ${entryPoint.python.join(' ')}`);
    const folder = this.workspace.newHelperFolder(this.project?.folder);
    if (!this.project) folder.addFiles([configFile(env)]);
    return Helper.start(entryPoint, folder, this.environment());
  }

  private environment(): Environment {
    const { env, project } = this;
    return project
      ? ansibleEnvironment(env, project.settings)
      : { ...ansibleEnvironment(env, effectiveSettings(namedConfig(env), env)), ANSIBLE_STDOUT_CALLBACK: 'default' };
  }

  private warnOnce(reason: string): void {
    if (this.hasWarned || this.env.OPERA_ANSIBLE === 'plain') return;
    this.hasWarned = true;
    const message = `Using plain ansible-playbook, which is slower than the warm runner: ${reason.replace(/\.$/, '')}.`;
    this.events.onWarning(
      warning('plain-ansible', message, 'Set OPERA_ANSIBLE=plain to choose this and hide the warning.'),
    );
  }
}
