import type { Diagnostic } from '../diagnostics/diagnostic.js';
import type { Retries } from '../model/topology.js';
import type { Outcome } from '../planner/tasks/task.js';
import type { ExecutionContext } from './context.js';
import type { RunFailure } from './runner.js';

/** A worker's part in a call. */
export interface CallHooks {
  readonly worker: number;
  /** Asked at the last moment before the intent is recorded. */
  mayStart(): boolean;
  /** Runs in the same instant as the outputs are put, so that no commit can come between the two. */
  onSuccess(): void;
  /** `ended` is how the operation ended, if it was run at all. */
  onFailure(failure: Diagnostic, ended?: RunFailure['kind']): void;
}

/** The other ends would come again, or were asked for. */
const WORTH_RETRYING: readonly (RunFailure['kind'] | undefined)[] = ['failed', 'timeout', 'unreachable'];

/** Tries a call until it succeeds, its tries run out or the run halts. Only its last failure reaches `hooks`. */
export async function withRetries(
  { count, delaySeconds }: Retries,
  subject: { readonly instance: string; readonly operation: string },
  hooks: CallHooks,
  { emit, wait }: ExecutionContext,
  tryOnce: (hooks: CallHooks) => Promise<Outcome>,
): Promise<Outcome> {
  const tries = count + 1;
  let previous: Diagnostic | undefined;
  for (let number = 1; ; number++) {
    const heldBack: Diagnostic[] = [];
    const onFailure: CallHooks['onFailure'] = (failure, ended) => {
      if (number < tries && WORTH_RETRYING.includes(ended) && hooks.mayStart()) heldBack.push(failure);
      else
        hooks.onFailure(
          number > 1 ? { ...failure, message: `${failure.message} (try ${number} of ${tries})` } : failure,
        );
    };
    const outcome = await tryOnce({ ...hooks, onFailure });
    if (outcome === 'skipped' && previous) {
      hooks.onFailure(previous);
      return 'failed';
    }
    [previous] = heldBack;
    if (!previous) return outcome;
    const { worker } = hooks;
    emit({
      type: 'operation-retrying',
      worker,
      ...subject,
      nextTry: number + 1,
      tries,
      delaySeconds,
      cause: previous.message,
    });
    // After an interrupt, the next try finds that it may not start.
    await wait(delaySeconds);
  }
}
