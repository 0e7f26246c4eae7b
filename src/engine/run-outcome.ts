import { error, type Diagnostic } from '../diagnostics/diagnostic.js';
import { INTERRUPTED } from '../executor/execute.js';
import type { Change } from '../planner/change.js';
import { isBegun, isUp, type InstanceRecord, type Records } from '../records/record.js';
import type { OperationLog, Run } from '../storage/documents.js';
import { listed } from '../support/words.js';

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

/** Names the changes that a run under `--keep-going` neither finished nor failed at. */
export function skippedBy(changes: readonly Change[], records: Records, undeploys: boolean): Diagnostic[] {
  const isLeft = (record: InstanceRecord): boolean =>
    undeploys ? isBegun(record) : record.planned !== undefined || !isUp(record);
  const ids = changes.flatMap(({ id, incidental }) => {
    const record = records.get(id);
    return record && !incidental && !record.failed && isLeft(record) ? [id] : [];
  });
  return ids.length > 0 ? [error('skipped', `Skipped because of what failed: ${listed(ids)}`)] : [];
}

export function withAdvice(failures: readonly Diagnostic[], advice: string): Diagnostic[] {
  const distinct = [...new Map(failures.map((failure) => [failure.message, failure])).values()];
  const last = distinct.pop();
  return last ? [...distinct, { ...last, hint: last.hint ? `${last.hint}\n${advice}` : advice }] : [];
}
