import { refusal } from '../diagnostics/diagnostic.js';
import { suggest } from '../diagnostics/suggest.js';
import { confirm } from '../engine/confirm.js';
import { refuseOtherInputs } from '../engine/ephemeral-inputs.js';
import { withLockedState } from '../engine/open-state.js';
import { say, type InputOptions, type RunOptions } from '../engine/options.js';
import { recordRun } from '../engine/record-run.js';
import { deployedRevision } from '../engine/require-state.js';
import { withRunner } from '../engine/runner.js';
import { statusOf } from '../records/status.js';
import { scheduleTriggers } from '../workflows/schedules.js';

export interface NotifyOptions extends RunOptions, InputOptions {
  /** A trigger's name or its event. */
  readonly trigger: string;
  /** Given to the operations, as text, in the input `notification`. */
  readonly notification?: string;
}

export function notify(options: NotifyOptions): Promise<void> {
  return withRunner(options, (runner) =>
    withLockedState('notify', options, async (state) => {
      const revision = await deployedRevision(state);
      const { records, last } = state;
      if (!revision) return say(options, 'There is no root_file in storage.');
      refuseOtherInputs(options, revision.recipe);
      const fired = revision.triggers.filter(
        ({ name, event }) => name === options.trigger || event === options.trigger,
      );
      if (fired.length === 0) {
        const known = revision.triggers.flatMap(({ name, event }) => [name, event]);
        throw refusal(
          'unknown-trigger',
          `The provided trigger or event name does not exist: ${options.trigger}.`,
          suggest(options.trigger, known),
        );
      }
      const status = statusOf(records, last, false);
      if (status === 'undeployed' || status === 'error') {
        await confirm(options, {
          text:
            status === 'error'
              ? 'The last run did not finish, so a trigger may find things half built.'
              : 'Nothing is deployed for a trigger to act on.',
        });
      }
      const schedule = scheduleTriggers(records, revision.workflows, fired, options.notification);
      const advice = 'Mend the cause and notify again, which clears the error.';
      await recordRun({ command: `notify ${options.trigger}`, schedule, changes: [], advice }, state, runner, options);
    }),
  );
}
