import { OperaError, error, warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import { LIMITS } from '../diagnostics/limits.js';
import type { Spec } from '../model/topology.js';
import { onlyObserves, type OperationStep, type Outcome } from '../planner/tasks/task.js';
import type { Reader } from '../records/between-batches.js';
import { generationInputs } from '../records/generations.js';
import { reportsGone } from '../records/gone.js';
import type { Progress } from '../records/record.js';
import { storeReport } from '../records/reported.js';
import { applyTransition, withPatches, type Transition } from '../records/transitions.js';
import type { CurrentView } from '../records/views.js';
import { abridged } from '../support/words.js';
import type { ExecutionContext } from './context.js';
import { keptFolderWarnings } from './kept-folder.js';
import { missingOutputs, routeOutputs, type Routed } from './outputs.js';
import { otherHosts, toscaVariable } from './project.js';
import {
  UNREACHABLE,
  checkLateProperties,
  hostOf,
  inputsOf,
  keyChangedHint,
  machineOf,
  noAddress,
  workOf,
} from './request.js';
import { withRetries, type CallHooks } from './retries.js';
import type { RunViews } from './run-views.js';
import type { RunFailure, RunRequest, RunResult } from './runner.js';
import { workFilesOf, type WorkFiles } from './work-files.js';

/** Stands where an operation's name would, when a node's artifacts are copied to its host. */
const COPY_ARTIFACTS = 'deploy_artifacts';

type Prepared = Omit<RunRequest, 'signal' | 'onTask'>;

/** Takes the steps of one task: moves records, and makes calls with their intent committed first. */
export class StepRunner {
  constructor(
    private readonly context: ExecutionContext,
    private readonly views: RunViews,
    private readonly reader: Reader | undefined,
  ) {}

  readonly scope = (): CurrentView => this.views.of(this.reader);

  apply(transition: Transition): void {
    const { writer } = this.context;
    const record = writer.records.get(transition.id);
    const moved = record && applyTransition(record, transition, this.scope);
    if (moved) writer.put(moved);
    else if (record) writer.remove(transition.id);
    this.views.forget(transition.id);
  }

  call(call: OperationStep, hooks: CallHooks): Promise<Outcome> {
    const { spec, operation, mode } = call;
    const node = this.views.specOf(spec.kind === 'node' ? spec.id : spec.source);
    const retries = node?.kind === 'node' && mode !== 'check' ? node.steering.retries : undefined;
    if (!retries) return this.tryOnce(call, hooks);
    const subject = { instance: spec.id, operation: operation?.name ?? COPY_ARTIFACTS };
    return withRetries(retries, subject, hooks, this.context, (own) => this.tryOnce(call, own));
  }

  private async tryOnce(call: OperationStep, hooks: CallHooks): Promise<Outcome> {
    const { writer, emit, runner, secrets } = this.context;
    const { id } = call.spec;
    const { worker } = hooks;
    const subject = { worker, instance: id, operation: call.operation?.name ?? COPY_ARTIFACTS };
    let request: Prepared;
    try {
      request = await this.prepare(call, subject.operation);
    } catch (thrown) {
      if (!(thrown instanceof OperaError)) throw thrown;
      hooks.onFailure(
        this.fail(call, subject.operation, {
          kind: 'failed',
          message: thrown.message,
          hint: thrown.diagnostics[0]?.hint,
        }),
      );
      return 'failed';
    }
    if (!hooks.mayStart()) return 'skipped';
    if (call.mode === 'apply')
      for (const diagnostic of this.views.earlyReads.warningsFor(call, this.scope()))
        emit({ type: 'warning', diagnostic });

    for (const transition of call.intent) this.apply(transition);
    if (!onlyObserves(call)) this.set(id, { failed: undefined });
    await writer.commit();
    emit({
      type: 'operation-started',
      ...subject,
      inputs: request.inputs.map(([name, value]) => [name, secrets.redact(value)]),
    });
    const started = performance.now();
    const onTask = (task: string): void => emit({ type: 'task-started', ...subject, task: secrets.redact(task) });
    const result = await runner.run({ ...request, signal: this.context.abort, onTask });

    const failure = this.record(call, request, result);
    if (failure) hooks.onFailure(this.fail(call, subject.operation, failure), failure.kind);
    else hooks.onSuccess();
    const seconds = Math.round(performance.now() - started) / 1000;
    const log = {
      instance: id,
      operation: subject.operation,
      ok: !failure,
      seconds,
      stdout: secrets.redact(result.stdout),
      stderr: secrets.redact(result.stderr),
    };
    emit({ type: 'operation-finished', worker, ...log });
    if (result.kept)
      for (const diagnostic of keptFolderWarnings(result.kept, request, secrets)) emit({ type: 'warning', diagnostic });
    await writer.commit();
    await this.context.log(log);
    return failure ? 'failed' : 'done';
  }

  private async prepare(call: OperationStep, operation: string): Promise<Prepared> {
    const files = await workFilesOf(call, this.context);
    const request = (): Prepared => this.requestFor(call, operation, files);
    // An update operation reads its own attributes as they are to become, as a reported copy would hide the new value.
    const patches = call.done.flatMap((transition) => (transition.kind === 'updated' ? transition.patches : []));
    if (patches.length === 0) return request();
    return this.views.assuming(withPatches(this.context.writer.records.get(call.spec.id)!, patches), request);
  }

  private requestFor(call: OperationStep, operation: string, { files, project }: WorkFiles): Prepared {
    const { writer, secrets, ephemeral } = this.context;
    const record = writer.records.get(call.spec.id);
    const { recorded } = this.views;
    const tearsDown = call.mode === 'teardown' && record !== undefined;
    const specOf = tearsDown ? (id: string): Spec | undefined => writer.records.get(id)?.spec : this.views.specOf;
    const scope = ephemeral.revealedIn(tearsDown ? recorded.teardownView(record) : this.scope(), specOf);
    if (call.mode === 'apply') checkLateProperties(call, scope, this.context);
    const given = [
      ...toscaVariable(call, scope, specOf),
      ...inputsOf(call, scope),
      ...generationInputs(call.spec, writer.records),
    ];
    const inputs = [...new Map(given)];
    const hostScope = tearsDown ? ephemeral.revealedIn(recorded, specOf) : scope;
    const host = hostOf(call, hostScope, this.context);
    const others = project ? otherHosts(call.operation?.host, writer.records, hostScope) : [];
    for (const [, value] of [...inputs, ...[host, ...others].flatMap(({ variables }) => variables)])
      secrets.learn(value);
    return {
      instance: call.spec.id,
      operation,
      work: workOf(call),
      files,
      inputs,
      host,
      project: project && { ...project, others },
      timeoutSeconds: call.operation?.timeoutSeconds,
    };
  }

  private record(call: OperationStep, request: Prepared, result: RunResult): RunFailure | undefined {
    const machine = machineOf(call);
    if (machine && result.knownHosts !== request.host.knownHosts) this.set(machine, { knownHosts: result.knownHosts });
    if (call.mode === 'check') return result.failure;
    if (call.mode === 'observe' && !result.failure) {
      const gone = reportsGone(result.outputs);
      // Whatever is built in place of a host that is gone will have another key.
      this.set(call.spec.id, gone ? { gone, knownHosts: undefined } : { gone: undefined });
      if (gone) return undefined;
    }

    const routed = routeOutputs(
      call,
      this.context.ephemeral.takenOutOf(result.outputs),
      this.views.specOf,
      this.context.secrets,
    );
    const neededHost = request.host === UNREACHABLE && result.failure?.kind === 'unreachable';
    const failure = neededHost ? noAddress(call) : (result.failure ?? missingOutputs(routed));
    if (!failure) for (const transition of call.done) this.apply(transition);
    // Also after a failure, so that `delete` can find what `create` began.
    this.store(routed);
    return failure;
  }

  private store({ reports, warnings }: Routed): void {
    const { writer, emit } = this.context;
    for (const diagnostic of warnings) emit({ type: 'warning', diagnostic });
    for (const report of reports) {
      const before = writer.records.get(report.instance);
      if (!before) continue;
      const { record, accepted } = storeReport(before, report);
      writer.put(record);
      this.views.forget(report.instance);
      for (const leaf of accepted) {
        const message = `${leaf} of ${report.instance} still differs after it was restored, so its value is accepted`;
        emit({ type: 'warning', diagnostic: warning('drift-accepted', message) });
      }
    }
  }

  private fail(call: OperationStep, operation: string, failure: RunFailure): Diagnostic {
    const { kind, task, message } = failure;
    const hint = failure.hostKeyChanged ? keyChangedHint(call) : failure.hint;
    const { spec } = call;
    if (!onlyObserves(call)) this.set(spec.id, { failed: true });
    const { secrets } = this.context;
    const where = task === undefined ? '' : ` in task "${secrets.redact(task)}"`;
    const text = `Error processing ${spec.kind} ${spec.id}: ${operation} failed${where}: ${secrets.redact(message)}`;
    // Only after redaction, which would not know half a secret.
    const shown = abridged(text, LIMITS.messageCharacters);
    return error(kind === 'failed' ? 'operation-failed' : `operation-${kind}`, shown, hint && secrets.redact(hint));
  }

  private set(id: string, set: Partial<Progress>): void {
    this.apply({ kind: 'progress', id, set });
  }
}
