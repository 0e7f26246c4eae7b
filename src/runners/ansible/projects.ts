import { join, posix } from 'node:path';
import { messageOf, warning } from '../../diagnostics/diagnostic.js';
import type { ProjectRun, RunRequest, WorkFile } from '../../executor/runner.js';
import { cached } from '../../support/cached.js';
import { listed } from '../../support/words.js';
import type { Environment } from '../process/environment.js';
import { Workspace } from '../process/workspace.js';
import { ambientConfig, effectiveSettings, namedConfig } from './configuration.js';
import { Launcher, type LauncherEvents } from './launcher.js';
import { ProjectCopy } from './project-copy.js';

/** A copy of a project, with the warm helper that has read its settings. */
export interface ProjectPlace {
  readonly key: string;
  readonly copy: ProjectCopy;
  readonly launcher: Launcher;
  readonly settings: Environment;
}

/** Lends out copies of projects. A run makes as many of each as it has operations running in it at once. */
export class ProjectPlaces {
  private readonly idle: ProjectPlace[] = [];
  private readonly launchers: Launcher[] = [];
  private readonly files = new Map<string, Promise<readonly WorkFile[]>>();

  constructor(
    private readonly workspace: Workspace,
    private readonly env: Environment,
    private readonly events: LauncherEvents,
  ) {}

  async borrow(project: ProjectRun): Promise<ProjectPlace> {
    const key = `${project.digest} ${project.origin}`;
    const index = this.idle.findLastIndex((place) => place.key === key);
    const place = index < 0 ? await this.open(key, project) : this.idle.splice(index, 1)[0]!;
    place.copy.link(project.linked);
    return place;
  }

  /** `ours` are the paths that the runner put there itself. */
  giveBack(place: ProjectPlace, { instance, operation }: RunRequest, ours: readonly string[]): void {
    let touched: string[];
    try {
      touched = place.copy.restore();
    } catch (thrown) {
      // A playbook can make a folder that cannot be removed. The next operation gets a new copy.
      return this.events.onDebug?.(`Giving up a copy of the project: ${messageOf(thrown)}`);
    }
    this.idle.push(place);
    const lost = touched.filter((path) => !ours.includes(path));
    if (lost.length === 0) return;
    const message = `${operation} on ${instance} wrote ${listed(lost, ', ', 10)} in its copy of the Ansible project, which is not kept`;
    this.events.onWarning(
      warning('lost-files', message, 'Write to an absolute path, or report the value with set_stats.'),
    );
  }

  async close(): Promise<void> {
    await Promise.all(this.launchers.map((launcher) => launcher.close()));
  }

  private async open(key: string, { origin, readFiles }: ProjectRun): Promise<ProjectPlace> {
    const { workspace, env, events } = this;
    const copy = new ProjectCopy(workspace.newProjectPath(), origin, await cached(this.files, key, readFiles));
    const own = copy.has('ansible.cfg') ? join(copy.path, 'ansible.cfg') : undefined;
    const found = effectiveSettings(namedConfig(env) ?? own ?? ambientConfig(env), env);
    const settings = { OPERA_SSH_HOST_KEY_CHECKING: found.ANSIBLE_HOST_KEY_CHECKING ?? '', ...found };
    const launcher = new Launcher(workspace, env, events, { folder: copy.path, settings });
    this.launchers.push(launcher);
    return { key, copy, launcher, settings };
  }
}

/** An operation's other files go beside its playbook, unless the project has their names. */
export function besidePlaybook(
  files: readonly WorkFile[],
  playbook: string,
  copy: ProjectCopy,
): { files: WorkFile[]; paths: string[] } {
  const topOf = ({ path }: WorkFile): string => posix.join(posix.dirname(playbook), path.split('/')[0]!);
  const free = files.filter((file) => !copy.has(topOf(file)));
  return {
    files: free.map((file) => ({ ...file, path: posix.join(posix.dirname(playbook), file.path) })),
    paths: free.map(topOf),
  };
}
