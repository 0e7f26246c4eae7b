import type { EnvironmentSummary } from '../../commands/env.js';
import type { HistoryEntry } from '../../commands/history.js';
import type { LogEntry } from '../../commands/logs.js';
import type { InstanceSummary } from '../../commands/state-list.js';
import { listed } from '../../support/words.js';
import { fromPlain } from '../../values/plain.js';
import { renderData } from './data.js';
import { table } from './words.js';

function asData(items: readonly object[], format: string | undefined): string {
  return renderData(fromPlain(items.map((item) => ({ ...item }))), format);
}

const shortTime = (time: string): string => time.slice(0, 19).replace('T', ' ');

export function renderInstances(instances: readonly InstanceSummary[], format: string | undefined): string {
  if (format !== 'text') return asData(instances, format);
  return table([['INSTANCE', 'STATE', 'TYPE'], ...instances.map(({ id, state, type }) => [id, state, type])]);
}

export function renderHistory(runs: readonly HistoryEntry[], format: string | undefined): string {
  if (format !== 'text') return asData(runs, format);
  const row = ({ number, started, ended, command, user, outcome, revision, changes }: HistoryEntry): string[] => {
    const named = changes.map(({ action, id }) => `${action} ${id}`);
    const took = ended ? `${((Date.parse(ended) - Date.parse(started)) / 1000).toFixed(1)}s` : '';
    return [
      String(number),
      shortTime(started),
      took,
      command,
      user,
      String(revision ?? ''),
      outcome,
      listed(named, ', ', 3),
    ];
  };
  return table([
    ['RUN', 'STARTED (UTC)', 'TOOK', 'COMMAND', 'USER', 'REVISION', 'OUTCOME', 'CHANGES'],
    ...runs.map(row),
  ]);
}

export function renderLogs(logs: readonly LogEntry[], format: string | undefined): string {
  if (format !== 'text') return asData(logs, format);
  const block = ({ run, operation, instance, ok, seconds, stdout, stderr }: LogEntry): string =>
    [
      `=== run ${run}: ${operation} on ${instance} ${ok ? 'succeeded' : 'failed'} in ${seconds}s`,
      stdout.trim(),
      stderr.trim(),
    ]
      .filter(Boolean)
      .join('\n');
  return logs.length > 0 ? logs.map(block).join('\n\n') : 'No operation has left a log.';
}

export function renderEnvironments(environments: readonly EnvironmentSummary[], format: string | undefined): string {
  if (format !== 'text')
    return asData(
      environments.map(({ lastRun, ...rest }) => ({ ...rest, last_run: lastRun })),
      format,
    );
  const row = ({ name, store = '', status, lastRun: run }: EnvironmentSummary): string[] => [
    name,
    store,
    status,
    run ? `${shortTime(run.started)} ${run.command} by ${run.user}, ${run.outcome ?? 'unfinished'}` : '',
  ];
  return table([['ENVIRONMENT', 'STORE', 'STATUS', 'LAST RUN (UTC)'], ...environments.map(row)]);
}
