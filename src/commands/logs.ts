import { refusal } from '../diagnostics/diagnostic.js';
import { suggest } from '../diagnostics/suggest.js';
import { withState } from '../engine/open-state.js';
import type { StateOptions } from '../engine/options.js';
import { requireState } from '../engine/require-state.js';
import { idOfKey, parseInstanceId } from '../model/instance-id.js';
import { answersTo } from '../records/find.js';
import type { OperationLog } from '../storage/documents.js';

export interface LogsOptions extends StateOptions {
  /** An instance id or a template name. Its logs come from every run in the history. */
  readonly instance?: string;
  /** Default, with no instance: the last run that ran an operation. */
  readonly run?: number;
}

export interface LogEntry extends OperationLog {
  readonly run: number;
}

export function logs(options: LogsOptions = {}): Promise<LogEntry[]> {
  return withState(options, async (state) => {
    await requireState(state);
    const { reader, records, secrets } = state;
    const { instance, run } = options;
    const numbers = [...reader.runs().keys()].filter((number) => run === undefined || number === run);
    if (run !== undefined && numbers.length === 0)
      throw refusal('unknown-run', `There is no run ${run} in the history`, "See 'opera history'.");
    // An instance that is gone still has logs, and its id tells its template.
    const isAsked = (key: string): boolean =>
      instance === undefined ||
      [key, idOfKey(key)].some((id) =>
        answersTo(records.get(id)?.spec ?? { id, name: parseInstanceId(id)?.base }, instance),
      );

    const found: LogEntry[][] = [];
    for (const number of numbers.reverse()) {
      const entries: LogEntry[] = [];
      for await (const log of reader.logs(number)) if (isAsked(log.instance)) entries.push({ run: number, ...log });
      found.unshift(entries);
      if (instance === undefined && entries.length > 0) break;
    }
    const entries = found.flat();
    if (instance !== undefined && entries.length === 0 && ![...records.keys()].some(isAsked)) {
      throw refusal('unknown-node', `There is no instance '${instance}'`, suggest(instance, records.keys()));
    }
    // They were redacted when they were stored, but more may have become secret since.
    return entries.map((log) => ({ ...log, stdout: secrets.redact(log.stdout), stderr: secrets.redact(log.stderr) }));
  });
}
