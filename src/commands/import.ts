import { OperaError, refusal, warning } from '../diagnostics/diagnostic.js';
import { adoptRevision } from '../engine/adopt-revision.js';
import { concealNewSecrets } from '../engine/conceal.js';
import { readAttributes, readGeneration } from '../engine/imported-attributes.js';
import { loadDesired, type Desired } from '../engine/load.js';
import { beginWriting, withLockedState, type LockedState } from '../engine/open-state.js';
import { say, warn, type RunOptions, type TemplateOptions } from '../engine/options.js';
import { reportOn, type Findings, type PlanReport } from '../engine/plan-report.js';
import { prepareRun } from '../engine/prepare-run.js';
import { recordStateEdit } from '../engine/record-state-edit.js';
import { shortenLog, withAdvice } from '../engine/run-outcome.js';
import { withRunner } from '../engine/runner.js';
import { settleRecords } from '../engine/settle-records.js';
import { putAll } from '../executor/context.js';
import { execute } from '../executor/execute.js';
import { MemoryRecords } from '../executor/memory-records.js';
import type { OperationRunner } from '../executor/runner.js';
import type { Topology } from '../model/topology.js';
import { nodeToImport, planImport } from '../planner/import.js';
import { plan } from '../planner/plan.js';
import type { Schedule } from '../planner/tasks/task.js';
import { isBegun, type Records } from '../records/record.js';
import type { OperationLog } from '../storage/documents.js';

export interface ImportOptions extends RunOptions, TemplateOptions {
  /** A node template with one instance, or an instance id. */
  readonly node: string;
  /**
   * Attributes as a user would type them, read by their declared types. A capability's is `capability.name`.
   * `opera_generation` says which generation it is.
   */
  readonly attributes?: Readonly<Record<string, string>>;
  /** Runs the operations of its relationships, which otherwise count as bound. */
  readonly bind?: boolean;
}

/** Adopts something that exists, and resolves to what an update would now do to it. If it fails, it records nothing. */
export function importNode(options: ImportOptions): Promise<PlanReport> {
  return withRunner(options, (runner) =>
    withLockedState('import', options, async (state) => {
      const desired = await loadDesired(options, state);
      const { topology } = desired;
      const node = nodeToImport(options.node, state.records, topology);
      const { opera_generation: generationText, ...texts } = options.attributes ?? {};
      const attributes = await readAttributes(node, texts, desired.revision.recipe.settings.lenient, options);
      const generation = readGeneration(generationText);
      const planned = planImport(state.records, topology, {
        node,
        attributes,
        generation,
        bind: options.bind === true,
      });
      state.secrets.learnFrom(topology).learnFrom({ records: planned.reading.records });

      const logs: OperationLog[] = [];
      const run = (schedule: Schedule): Promise<Records> =>
        runUnrecorded(schedule, desired, logs, state, runner, options);
      const read = await run(planned.reading);
      if (read.get(node.id)?.gone) {
        const message = `${node.id} does not exist, as its refresh operation reports`;
        throw refusal('cannot-import', message, 'Nothing was recorded. Check the attributes that identify it.');
      }
      const records = await run(planned.binding(read));
      const findings = whatFollows(node.id, state.records, records, topology);

      const stateWriter = await beginWriting(state, options);
      await concealNewSecrets(desired, stateWriter, state);
      await adoptRevision(desired, stateWriter, state);
      putAll(stateWriter, records);
      settleRecords(stateWriter, state, state.secrets);
      for (const [index, log] of logs.entries())
        await stateWriter.writeLog(stateWriter.nextRun, index, shortenLog(log));
      // An import must not make an unfinished run count as finished.
      if (state.last?.finished !== false) stateWriter.setHeader({ last: { command: 'update', finished: true } });
      await recordStateEdit(stateWriter, 'import', [
        ...planned.broughtUp.map((id) => ({ id, action: 'create' })),
        { id: node.id, action: 'import' },
      ]);

      say(options, `Imported ${node.id}.`);
      const report = reportOn(findings, state.secrets);
      warn(options, report.warnings);
      return report;
    }),
  );
}

function whatFollows(id: string, before: Records, after: Records, topology: Topology): Findings {
  const changes = plan(after, topology, { preview: true }).changes.filter((change) => change.id === id);
  const warnings = changes.map(({ action }) =>
    warning(
      'changes-pending',
      `${id} differs from the template, so the next update would ${action} it`,
      "See how with 'opera plan'.",
    ),
  );
  if (topology.workflows.some(({ name }) => name === 'deploy') && ![...before.values()].some(isBegun)) {
    const message = "The template's deploy workflow is not used from now on, as it builds all nodes at once";
    warnings.push(warning('workflow-skipped', message));
  }
  return { changes, warnings };
}

async function runUnrecorded(
  schedule: Schedule,
  desired: Desired,
  logs: OperationLog[],
  state: LockedState,
  runner: OperationRunner,
  options: ImportOptions,
): Promise<Records> {
  const { context } = await prepareRun({ schedule, changes: [], desired }, state, runner, options);
  const writer = new MemoryRecords();
  const log = (entry: OperationLog): Promise<void> => Promise.resolve(void logs.push(entry));
  const failures = await execute(schedule, { ...context, writer, log });
  if (failures.length > 0)
    throw new OperaError(withAdvice(failures, 'Nothing was recorded. Mend the cause, then import again.'));
  return writer.records;
}
