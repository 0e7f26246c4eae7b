import { refusal } from '../diagnostics/diagnostic.js';
import { afterDeploy } from '../engine/advice.js';
import { applyPlan, planFor } from '../engine/apply-plan.js';
import { refuseOtherEnvironment } from '../engine/config/keep-apart.js';
import { confirm } from '../engine/confirm.js';
import { loadDesired } from '../engine/load.js';
import { checkPlace, openState, redactingErrors, withLockedState, type OpenState } from '../engine/open-state.js';
import { openNamedStore, withLock, withStore } from '../engine/open-store.js';
import {
  passphraseOf,
  say,
  templateOf,
  warn,
  type KeepGoingOptions,
  type RunOptions,
  type TemplateOptions,
} from '../engine/options.js';
import type { PlanReport } from '../engine/plan-report.js';
import { refuseUnknownDeployment } from '../engine/require-state.js';
import { withRunner, type LazyRunner } from '../engine/runner.js';
import { withDefaultsFromFiles } from '../engine/take-over.js';
import { isBegun } from '../records/record.js';
import { statusOf } from '../records/status.js';
import { KEYS } from '../storage/documents.js';
import { StateReader } from '../storage/reader.js';
import { Repair } from '../storage/repair/repair.js';
import type { StateWriter } from '../storage/writer.js';
import { listed } from '../support/words.js';

export interface DeployOptions extends RunOptions, KeepGoingOptions, TemplateOptions {
  /** Finishes an interrupted deploy or update, and creates added nodes. */
  readonly resume?: boolean;
  /** Forgets what is deployed, without deleting any of it, and deploys everything again. */
  readonly cleanState?: boolean;
}

export function deploy(options: DeployOptions = {}): Promise<PlanReport> {
  return withRunner(options, (runner) =>
    options.cleanState ? deployAfresh(options, runner) : deployOnState(options, runner),
  );
}

function deployOnState(options: DeployOptions, runner: LazyRunner): Promise<PlanReport> {
  return withLockedState('deploy', options, async (state) => {
    const { records, last } = state;
    const broken = statusOf(records, last, false) === 'error';
    if (broken && !options.resume) {
      const hint =
        last?.command === 'undeploy'
          ? "Finish it with 'opera undeploy --resume', or bring it back with 'opera update'."
          : 'Use --resume/-r to continue, or --clean-state/-c to forget it and start over.';
      throw refusal(
        'unfinished',
        `The instance model already exists, and its last ${last?.finished ? 'operation failed' : `${last?.command} did not finish`}`,
        hint,
      );
    }
    if (templateOf(options) === undefined) await refuseUnknownDeployment(state);
    const isLive = [...records.values()].some(isBegun);
    const desired = await loadDesired(options, state, broken || !isLive ? runner.warmUp : undefined);
    const isRepeat = isLive && !options.resume;
    const planned = planFor(state, desired, isRepeat ? { preview: true } : { resume: isLive });
    if (isRepeat) refusePending(planned.report);
    warn(options, planned.report.warnings);
    if (broken) await confirm(options, { text: 'Resuming runs the operations that failed or were cut short again.' });
    // A repeat still records what needs no operation, such as new outputs or a new passphrase.
    const report = await applyPlan(planned, { command: 'deploy', advice: afterDeploy(isLive) }, state, runner, options);
    if (isRepeat) say(options, 'All instances have already been deployed.');
    return report;
  });
}

function refusePending({ changes, steps = [] }: PlanReport): void {
  const ids = [...changes.map(({ id }) => id), ...steps.map(({ step }) => `the workflow step ${step}`)];
  if (ids.length === 0) return;
  throw refusal(
    'changes-pending',
    `This is already deployed, with changes pending to ${listed(ids, ', ', 1)}`,
    "See them with 'opera plan', and apply them with 'opera update'.",
  );
}

/** Needs only a template and inputs, so it also works on state that is damaged. */
function deployAfresh(options: DeployOptions, runner: LazyRunner): Promise<PlanReport> {
  return withStore(openNamedStore(options), (store) =>
    withLock(store, 'deploy', options, async (storeWriter) => {
      const found = await store.read();
      const { reader, changes } = (await Repair.of(store, found, passphraseOf(options))).finish();
      refuseOtherEnvironment(reader, options);
      await checkPlace(reader, options);
      const isDamaged = found.damage.length > 0 || changes.size > 0;
      const blank = await openState(new StateReader(store, new Map(), undefined), options);
      const state: OpenState = {
        ...blank,
        reader,
        revision: reader.revision,
        readContent: reader.readContent,
        secrets: blank.secrets.learnFrom({ inputs: reader.revision?.recipe.inputs }),
      };
      const desired = await loadDesired(
        reader.revision ? options : withDefaultsFromFiles(options, reader),
        state,
        runner.warmUp,
      );
      const planned = planFor(state, desired, {});
      warn(options, planned.report.warnings);

      const ids = new Set([...reader.namesUnder(KEYS.instance), ...reader.namesUnder(KEYS.record)]);
      if (ids.size > 0 || isDamaged) {
        await confirm(options, {
          text: 'A clean state forgets what is deployed without deleting any of it, and deploys everything again.',
        });
        await storeWriter.backup();
        if (isDamaged) await storeWriter.repair(changes);
      }
      const prepare = (stateWriter: StateWriter): void => {
        for (const id of ids) stateWriter.remove(id);
      };
      return redactingErrors({ ...state, storeWriter }, (locked) =>
        applyPlan(planned, { command: 'deploy', advice: afterDeploy(false), prepare }, locked, runner, options),
      );
    }),
  );
}
