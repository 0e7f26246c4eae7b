import { refusal } from '../diagnostics/diagnostic.js';
import { suggest } from '../diagnostics/suggest.js';
import { loadCurrentFiles } from '../engine/current-files.js';
import { withLockedState, type LockedState } from '../engine/open-state.js';
import type { InputOptions, RunOptions } from '../engine/options.js';
import { recordRun } from '../engine/record-run.js';
import { requireState } from '../engine/require-state.js';
import { argumentsFor } from '../engine/run-arguments.js';
import { withRunner } from '../engine/runner.js';
import type { OperationRunner } from '../executor/runner.js';
import { operationOf } from '../model/lifecycle.js';
import type { Schedule } from '../planner/tasks/task.js';
import { recordsNamed } from '../records/find.js';
import { isBegun } from '../records/record.js';
import type { Revision } from '../storage/documents.js';
import { shellWord } from '../support/shell-word.js';
import { checkPreconditions } from '../workflows/preconditions.js';
import { scheduleOperation, scheduleWorkflow } from '../workflows/schedules.js';
import type { CallReviser } from '../workflows/workflow-graph.js';

interface Options extends RunOptions, InputOptions {
  /** Takes the operations' files from the template on disk. Nothing of them is stored. */
  readonly current?: boolean;
}

const ADVICE = 'Mend the cause and run it again, which clears the error.';

/** Runs an imperative workflow of the deployed revision. The inputs are the workflow's. */
export function runWorkflow(options: Options & { readonly workflow: string }): Promise<void> {
  return withRunner(options, (runner) =>
    withLockedState('run', options, async (state) => {
      const revision = await requireState(state);
      const workflow = revision.workflows.find(({ name }) => name === options.workflow);
      if (!workflow) {
        const names = revision.workflows.map(({ name }) => name);
        const hint =
          suggest(options.workflow, names) ??
          `It has: ${names.join(', ') || 'none'}. A new one needs an 'opera update' first.`;
        throw refusal('unknown-workflow', `The deployed template has no workflow '${options.workflow}'`, hint);
      }
      const given = await argumentsFor(workflow.inputs, `workflow ${workflow.name}`, revision, options);
      checkPreconditions(workflow, given, state.records);
      const schedule: Scheduler = (revise) =>
        scheduleWorkflow(state.records, revision.workflows, workflow, given, revise);
      await run(workflow.name, schedule, { state, revision, runner }, options);
    }),
  );
}

/** Runs one operation on each instance of a node. The inputs override the operation's own. */
export function runOperation(options: Options & { readonly node: string; readonly operation: string }): Promise<void> {
  return withRunner(options, (runner) =>
    withLockedState('run', options, async (state) => {
      const revision = await requireState(state);
      const records = recordsNamed(options.node, state.records);
      const { spec } = records[0]!;
      const operation = operationOf(spec, options.operation);
      if (!operation) {
        const names = spec.operations.map(({ name }) => name);
        const hint = suggest(options.operation, names) ?? `It implements: ${names.join(', ') || 'nothing'}.`;
        throw refusal('unknown-operation', `${spec.id} does not implement ${options.operation}`, hint);
      }
      const absent = records.find((record) => !isBegun(record));
      if (absent)
        throw refusal(
          'not-deployed',
          `${absent.spec.id} is not deployed`,
          `Run 'opera update --target ${shellWord(absent.spec.id)}' first.`,
        );
      const parameters = operation.inputs.map(({ name, schema }) => ({ name, schema, required: false }));
      const given = await argumentsFor(parameters, `operation ${operation.name}`, revision, options);
      const ids = records.map((record) => record.spec.id);
      const schedule: Scheduler = (revise) => scheduleOperation(state.records, ids, operation.name, given, revise);
      await run(`${options.node} ${operation.name}`, schedule, { state, revision, runner }, options);
    }),
  );
}

type Scheduler = (revise?: CallReviser) => Schedule;

async function run(
  name: string,
  schedule: Scheduler,
  { state, revision, runner }: { state: LockedState; revision: Revision; runner: OperationRunner },
  options: Options,
): Promise<void> {
  const current = options.current ? await loadCurrentFiles(revision.recipe, state, options) : undefined;
  const command = `run ${name}${current ? ' --current' : ''}`;
  const advice = current ? ADVICE : `${ADVICE} It uses the stored files: add --current to try those on disk.`;
  await recordRun(
    { command, schedule: schedule(current?.revise), filesFrom: current?.loaded, changes: [], advice },
    state,
    runner,
    options,
  );
}
