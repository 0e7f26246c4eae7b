import { OperaError, type Diagnostic } from '../diagnostics/diagnostic.js';
import { INTERRUPTED } from '../executor/execute.js';
import type { OperationLog, Run } from '../storage/documents.js';

const LOG_CHARACTERS = 1024 * 1024;

export function shortenLog(log: OperationLog): OperationLog {
  const tail = (text: string): string =>
    text.length > LOG_CHARACTERS ? `(the start is left out)\n${text.slice(-LOG_CHARACTERS)}` : text;
  return { ...log, stdout: tail(log.stdout), stderr: tail(log.stderr) };
}

export function runOutcomeOf(failures: readonly Diagnostic[]): Run['outcome'] {
  if (failures.length === 0) return 'succeeded';
  return failures.every(({ code }) => code === INTERRUPTED || code === 'operation-stopped') ? 'interrupted' : 'failed';
}

export function withAdvice(failures: readonly Diagnostic[], advice: string): OperaError {
  const distinct = [...new Map(failures.map((failure) => [failure.message, failure])).values()];
  const last = distinct.pop()!;
  return new OperaError([...distinct, { ...last, hint: last.hint ? `${last.hint}\n${advice}` : advice }]);
}
