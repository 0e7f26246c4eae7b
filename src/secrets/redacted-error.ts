import { messageOf } from '../diagnostics/diagnostic.js';
import type { KnownSecrets } from './known-secrets.js';

/** A copy that is safe to print whole. Of the error's other members, it keeps only those that name a system call's fault. */
export function redactedError(thrown: unknown, secrets: KnownSecrets): Error {
  const copy = new Error(secrets.redact(messageOf(thrown)));
  if (!(thrown instanceof Error)) return copy;
  const kept = Object.entries(thrown).filter(([member]) => ['code', 'errno', 'syscall'].includes(member));
  return Object.assign(copy, Object.fromEntries(kept), {
    name: thrown.name,
    stack: secrets.redact(thrown.stack ?? ''),
  });
}
