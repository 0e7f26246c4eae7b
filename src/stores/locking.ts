import { setTimeout as sleep } from 'node:timers/promises';
import { refusal, type OperaError } from '../diagnostics/diagnostic.js';
import type { LockHolder } from '../storage/store.js';

const LOCK_POLL_MILLISECONDS = 100;

/** A holder is unknown while it is still announcing itself. */
export type LockAttempt<T> = { readonly taken: T } | { readonly heldBy: LockHolder | undefined };

export async function waitForLock<T>(
  location: string,
  attempt: () => Promise<LockAttempt<T>>,
  waitSeconds: number,
  signal?: AbortSignal,
): Promise<T> {
  const deadline = performance.now() + waitSeconds * 1000;
  while (!signal?.aborted) {
    const outcome = await attempt();
    if ('taken' in outcome) return outcome.taken;
    const remaining = deadline - performance.now();
    if (remaining <= 0) {
      throw refusal(
        'state-locked',
        `The lock on the state in ${location} is held by ${describeHolder(outcome.heldBy)}.`,
        'Let that run end, or wait for it with --lock-timeout SECONDS. The lock is freed when its holder dies.',
      );
    }
    await sleep(Math.min(remaining, LOCK_POLL_MILLISECONDS));
  }
  throw refusal('interrupted', `Interrupted while waiting for the lock on the state in ${location}.`);
}

function describeHolder(holder: LockHolder | undefined): string {
  if (holder === undefined) return 'another process';
  return `'${holder.command}' (${holder.user} on ${holder.machine}, pid ${holder.pid}, since ${holder.since})`;
}

export function writerReleased(location: string): OperaError {
  return refusal('lock-lost', `This run has released its lock on the state in ${location}.`);
}
