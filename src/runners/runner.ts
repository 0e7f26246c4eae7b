import { OperaError, messageOf, warning } from '../diagnostics/diagnostic.js';
import type { KeptFolder, OperationRunner, ProjectRun, RunFailure, RunRequest, RunResult } from '../executor/runner.js';
import { effectiveSettings, namedConfig, withAbsoluteFiles } from './ansible/configuration.js';
import { Launcher, type LauncherEvents } from './ansible/launcher.js';
import { inventoryPaths, runPlaybook } from './ansible/playbook.js';
import { ProjectPlaces, besidePlaybook, type ProjectPlace } from './ansible/projects.js';
import { decryptInProject } from './ansible/vault.js';
import { keepFolder } from './keep.js';
import type { Operation, OperationResult } from './operation.js';
import { inheritedEnvironment, type Environment } from './process/environment.js';
import { STOPPED } from './process/supervise.js';
import { Workspace } from './process/workspace.js';
import { missingPrograms } from './requirements.js';
import { copyFiles, runScript } from './scripts/script.js';
import { Connections } from './ssh/connections.js';
import { withOwnNameFirst } from './ssh/known-keys.js';
import { addressFailure, targetOf } from './ssh/target.js';

export { describeRunner, type RunnerDescription } from './describe.js';

export interface RunnerOptions extends LauncherEvents {
  readonly env: NodeJS.ProcessEnv;
  /** A failed operation's result then has its folder, which outlives the run. */
  readonly keepsFailed?: boolean;
  /** The name of the deployment's environment, if it has one. */
  readonly environment?: string;
}

export interface Runner extends OperationRunner {
  /** Starts the warm helper in the background. Otherwise the first playbook does. */
  warmUp(): void;
}

interface Session {
  readonly workspace: Workspace;
  readonly connections: Connections;
  readonly launcher: Launcher;
  readonly projects: ProjectPlaces;
}

/** Starts nothing and creates nothing until it is used. */
export function createRunner(options: RunnerOptions): Runner {
  const env = withAbsoluteFiles(inheritedEnvironment(options.env));
  const running = new Map<AbortController, Promise<RunResult>>();
  let session: Promise<Session> | undefined;
  let closed = false;

  const open = (): Promise<Session> => (session ??= openSession(env, options));

  async function perform(operation: Operation, launcher: Launcher): Promise<OperationResult> {
    const { work, files } = operation.request;
    operation.folder.addFiles(files);
    if (work.kind === 'copy') return copyFiles(operation, work.copies);
    if (work.kind === 'decrypt') return decryptInProject(operation, work.texts);
    if (work.language !== 'ansible') return runScript(operation, work.language, work.primary);
    return runPlaybook(operation, work.primary, launcher);
  }

  async function performInProject(request: RunRequest, project: ProjectRun): Promise<RunResult> {
    const { projects } = await open();
    const place = await projects.borrow(project);
    const { files, paths } = besidePlaybook(
      request.files,
      'primary' in request.work ? request.work.primary : '',
      place.copy,
    );
    try {
      return await prepareAndPerform({ ...request, files }, place);
    } finally {
      projects.giveBack(place, request, [...paths, ...inventoryPaths(project)]);
    }
  }

  async function prepareAndPerform(request: RunRequest, place?: ProjectPlace): Promise<RunResult> {
    const { host, work } = request;
    const settings = place?.settings ?? effectiveSettings(namedConfig(env), env);
    const target = targetOf(host, settings);
    const refusal = request.signal.aborted ? STOPPED : work.kind === 'check' ? undefined : addressFailure(host, target);
    if (refusal) return notRun(request, refusal);

    const { workspace, connections, launcher } = await open();
    const folder = workspace.newOperationFolder(place?.copy.path);
    try {
      const connection = await connections.borrow(target, host.knownHosts);
      const operation = { request, folder, connection, env, settings, environment: options.environment };
      const result = await perform(operation, place?.launcher ?? launcher).catch((thrown) => broken(request, thrown));
      const kept = result.failure && options.keepsFailed ? keep(operation, options) : undefined;
      const healthy = result.failure === undefined || result.failure.kind === 'failed';
      const keys = await connections.giveBack(connection, healthy);
      return { ...result, kept, knownHosts: host.knownHosts === '' ? withOwnNameFirst(target, keys) : keys };
    } finally {
      folder.remove();
    }
  }

  return {
    warmUp() {
      if (closed || env.OPERA_ANSIBLE === 'plain') return;
      // The first operation meets any trouble again, and reports it.
      open()
        .then(({ launcher }) => launcher.warmUp())
        .catch(() => undefined);
    },

    async require(needs) {
      const missing = missingPrograms(needs, env);
      if (missing.length > 0) throw new OperaError(missing);
    },

    async run(request) {
      const stopper = new AbortController();
      const stop = (): void => stopper.abort();
      if (closed || request.signal.aborted) stop();
      request.signal.addEventListener('abort', stop);
      const own = { ...request, signal: stopper.signal };
      const result = (own.project ? performInProject(own, own.project) : prepareAndPerform(own)).catch((thrown) =>
        broken(request, thrown),
      );
      running.set(stopper, result);
      try {
        return await result;
      } finally {
        running.delete(stopper);
        request.signal.removeEventListener('abort', stop);
      }
    },

    async close() {
      closed = true;
      for (const stopper of running.keys()) stopper.abort();
      await Promise.all(running.values());
      const opened = await session?.catch(() => undefined);
      await Promise.all([opened?.launcher.close(), opened?.projects.close()]);
      await opened?.workspace.close();
    },
  };
}

async function openSession(env: Environment, events: LauncherEvents): Promise<Session> {
  if (env.ANSIBLE_CONFIG && namedConfig(env) === undefined) {
    const message = `ANSIBLE_CONFIG names ${env.ANSIBLE_CONFIG}, which does not exist.`;
    events.onWarning(warning('ansible-config', message));
  }
  const workspace = await Workspace.open(env);
  return {
    workspace,
    connections: new Connections(workspace),
    launcher: new Launcher(workspace, env, events),
    projects: new ProjectPlaces(workspace, env, events),
  };
}

/** Trouble in keeping a folder must not hide why its operation failed, or what it reported. */
function keep(failed: Operation, events: LauncherEvents): KeptFolder | undefined {
  const { work, operation, instance } = failed.request;
  try {
    return work.kind === 'run' ? keepFolder(failed, work) : undefined;
  } catch (thrown) {
    const message = `The folder of ${operation} on ${instance} could not be kept: ${messageOf(thrown)}`;
    return void events.onWarning(warning('cannot-write', message));
  }
}

function notRun({ host }: RunRequest, failure: RunFailure): RunResult {
  return { failure, outputs: [], stdout: '', stderr: '', knownHosts: host.knownHosts };
}

/** Trouble on our side, such as a full disk, fails the operation like any other cause. */
function broken(request: RunRequest, thrown: unknown): RunResult {
  const hint = thrown instanceof OperaError ? thrown.diagnostics[0]?.hint : undefined;
  return notRun(request, { kind: 'failed', message: `The operation could not be run: ${messageOf(thrown)}`, hint });
}
