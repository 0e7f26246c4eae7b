import { withState } from '../engine/open-state.js';
import type { StateOptions } from '../engine/options.js';
import { requireState } from '../engine/require-state.js';
import type { Run } from '../storage/documents.js';

export interface HistoryEntry extends Omit<Run, 'outcome'> {
  readonly number: number;
  readonly outcome: NonNullable<Run['outcome']> | 'running' | 'killed';
}

/** Oldest first. */
export function history(options: StateOptions = {}): Promise<HistoryEntry[]> {
  return withState(options, async (state) => {
    await requireState(state);
    const { reader, secrets } = state;
    const runs = [...reader.runs()];
    const holder = await reader.store.holder();
    const isRunning = (run: Run): boolean =>
      holder !== undefined && run === runs.at(-1)?.[1] && holder.since <= run.started;
    return runs.map(([number, run]) => ({
      ...run,
      error: run.error && secrets.redact(run.error),
      number,
      outcome: run.outcome ?? (isRunning(run) ? 'running' : 'killed'),
    }));
  });
}
