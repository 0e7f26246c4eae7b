import { refusal } from '../diagnostics/diagnostic.js';
import { suggest } from '../diagnostics/suggest.js';
import { withLockedState } from '../engine/open-state.js';
import type { InputOptions, RunOptions } from '../engine/options.js';
import { recordRun } from '../engine/record-run.js';
import { requireState } from '../engine/require-state.js';
import { argumentsFor } from '../engine/run-arguments.js';
import { withRunner } from '../engine/runner.js';
import { operationOf } from '../model/lifecycle.js';
import { recordsNamed } from '../records/find.js';
import { isBegun } from '../records/record.js';
import { shellWord } from '../support/shell-word.js';
import { checkPreconditions } from '../workflows/preconditions.js';
import { scheduleOperation, scheduleWorkflow } from '../workflows/schedules.js';

type Options = RunOptions & InputOptions;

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
      const schedule = scheduleWorkflow(state.records, revision.workflows, workflow, given);
      await recordRun(
        { command: `run ${workflow.name}`, schedule, changes: [], advice: ADVICE },
        state,
        runner,
        options,
      );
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
      const schedule = scheduleOperation(
        state.records,
        records.map((record) => record.spec.id),
        operation.name,
        given,
      );
      await recordRun(
        { command: `run ${options.node} ${operation.name}`, schedule, changes: [], advice: ADVICE },
        state,
        runner,
        options,
      );
    }),
  );
}
