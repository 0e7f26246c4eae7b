import type { Run } from '../storage/documents.js';
import type { StateWriter } from '../storage/writer.js';
import { currentUser } from './open-store.js';

/** Commits an edit of the state for which nothing ran, with its entry in the history. */
export async function recordStateEdit(
  stateWriter: StateWriter,
  command: string,
  changes: Run['changes'],
): Promise<void> {
  const now = new Date().toISOString();
  stateWriter.setRun(stateWriter.nextRun, {
    command,
    user: currentUser(),
    started: now,
    ended: now,
    outcome: 'succeeded',
    revision: stateWriter.header.revision,
    changes,
  });
  await stateWriter.commitAndPrune();
}
