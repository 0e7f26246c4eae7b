import { refusal } from '../diagnostics/diagnostic.js';
import type { OperationRunner } from '../executor/runner.js';
import type { Operation } from '../model/topology.js';
import { environmentOf, warn, type CommonOptions, type RunOptions } from './options.js';

export interface LazyRunner extends OperationRunner {
  warmUp(): void;
}

/** Gives `use` a runner that is only loaded if it is needed, and ends all that it started. */
export async function withRunner<Result>(
  options: CommonOptions & Pick<RunOptions, 'keepWorkdir'>,
  use: (runner: LazyRunner) => Promise<Result>,
): Promise<Result> {
  let opened: Promise<LazyRunner> | undefined;
  const open = (): Promise<LazyRunner> =>
    (opened ??= import('../runners/runner.js').then(({ createRunner }) =>
      createRunner({
        env: environmentOf(options),
        environment: options.config?.environment,
        keepsFailed: options.keepWorkdir,
        onWarning: (diagnostic) => warn(options, [diagnostic]),
        onDebug: (text) => options.onEvent?.({ type: 'debug', text }),
      }),
    ));
  const runner: LazyRunner = options.backends?.runner ?? {
    warmUp: () => void open().then((it) => it.warmUp()),
    require: async (needs) => (needs.length > 0 ? (await open()).require(needs) : undefined),
    run: async (request) => (await open()).run(request),
    close: async () => (await opened)?.close(),
  };
  try {
    return await use(runner);
  } finally {
    await runner.close();
  }
}

/** `isRemote` says whether a Compute instance is known to need SSH. */
export function runnerNeedsOf(
  operations: readonly Operation[],
  isRemote: (machine: string) => boolean,
): Parameters<OperationRunner['require']>[0] {
  const needs = operations.map(({ language, host }) => ({ language, remote: host !== undefined && isRemote(host) }));
  return [...new Map(needs.map((need) => [`${need.language} ${need.remote}`, need])).values()];
}

export function workersOf(options: RunOptions): number {
  const given = options.workers ?? (environmentOf(options).OPERA_WORKERS || 1);
  if (!/^\d+$/.test(String(given)) || Number(given) < 1)
    throw refusal('bad-setting', `${given} is not a positive number!`, 'Give --workers or OPERA_WORKERS 1 or more.');
  return Number(given);
}
