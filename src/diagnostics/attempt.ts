import { OperaError, type Diagnostic } from './diagnostic.js';

/** The result of some work, or the diagnostics with which it was refused. */
export type Attempted<Result> =
  { readonly ok: true; readonly value: Result } | { readonly ok: false; readonly diagnostics: readonly Diagnostic[] };

/** Turns an `OperaError` from sync or async `work` into data. Any other error is a bug, and is thrown on. */
export function attempt<Result>(work: () => Promise<Result>): Promise<Attempted<Result>>;
export function attempt<Result>(work: () => Result): Attempted<Result>;
export function attempt(work: () => unknown): Attempted<unknown> | Promise<Attempted<unknown>> {
  try {
    const result = work();
    return result instanceof Promise ? result.then(succeeded, refused) : succeeded(result);
  } catch (thrown) {
    return refused(thrown);
  }
}

const succeeded = (value: unknown): Attempted<unknown> => ({ ok: true, value });

function refused(thrown: unknown): Attempted<never> {
  if (thrown instanceof OperaError) return { ok: false, diagnostics: thrown.diagnostics };
  throw thrown;
}
