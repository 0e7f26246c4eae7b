// What the command line calls to do its work. Each module runs only when called for, which keeps start-up short.

import type { CommonOptions } from '../engine/options.js';

function late<Args extends unknown[], Result>(
  load: () => Promise<(...args: Args) => Result>,
): (...args: Args) => Promise<Awaited<Result>> {
  return async (...args): Promise<Awaited<Result>> => await (await load())(...args);
}

const configure = late(async () => (await import('../commands/configure.js')).configure<CommonOptions>);

function configured<Table extends Record<string, (options: never) => unknown>>(table: Table): Table {
  const entries = Object.entries(table).map(([name, command]) => [
    name,
    async (options: CommonOptions) => command((await configure(options)) as never),
  ]);
  return Object.fromEntries(entries) as Table;
}

/** Each gets its options with those of the configuration file. */
export const commands = configured({
  deploy: late(async () => (await import('../commands/deploy.js')).deploy),
  diff: late(async () => (await import('../commands/diff.js')).diff),
  doctor: late(async () => (await import('../commands/doctor.js')).doctor),
  acceptInstances: late(async () => (await import('../commands/state-accept.js')).acceptInstances),
  forgetInstances: late(async () => (await import('../commands/state-rm.js')).forgetInstances),
  graph: late(async () => (await import('../commands/graph.js')).graph),
  history: late(async () => (await import('../commands/history.js')).history),
  importNode: late(async () => (await import('../commands/import.js')).importNode),
  info: late(async () => (await import('../commands/info.js')).info),
  listInstances: late(async () => (await import('../commands/state-list.js')).listInstances),
  logs: late(async () => (await import('../commands/logs.js')).logs),
  notify: late(async () => (await import('../commands/notify.js')).notify),
  outputs: late(async () => (await import('../commands/outputs.js')).outputs),
  plan: late(async () => (await import('../commands/plan.js')).plan),
  previewRollback: late(async () => (await import('../commands/rollback.js')).previewRollback),
  pullState: late(async () => (await import('../commands/state-pull.js')).pullState),
  pushState: late(async () => (await import('../commands/state-push.js')).pushState),
  refresh: late(async () => (await import('../commands/refresh.js')).refresh),
  rekeyState: late(async () => (await import('../commands/state-rekey.js')).rekeyState),
  repairState: late(async () => (await import('../commands/repair.js')).repairState),
  rollback: late(async () => (await import('../commands/rollback.js')).rollback),
  runOperation: late(async () => (await import('../commands/run.js')).runOperation),
  runWorkflow: late(async () => (await import('../commands/run.js')).runWorkflow),
  showInstance: late(async () => (await import('../commands/state-show.js')).showInstance),
  trustHost: late(async () => (await import('../commands/state-trust.js')).trustHost),
  undeploy: late(async () => (await import('../commands/undeploy.js')).undeploy),
  update: late(async () => (await import('../commands/update.js')).update),
  validate: late(async () => (await import('../commands/validate.js')).validate),
});

/** These work on no one environment. */
export const standalone = {
  init: late(async () => (await import('../commands/init.js')).init),
  listEnvironments: late(async () => (await import('../commands/env.js')).listEnvironments),
  packageCsar: late(async () => (await import('../commands/package.js')).packageCsar),
  unpackageCsar: late(async () => (await import('../commands/unpackage.js')).unpackageCsar),
};

export const render = {
  checkup: late(async () => (await import('./render/checkup.js')).renderCheckup),
  data: late(async () => (await import('./render/data.js')).renderData),
  dot: late(async () => (await import('./graph/dot.js')).renderDot),
  environments: late(async () => (await import('./render/records.js')).renderEnvironments),
  history: late(async () => (await import('./render/records.js')).renderHistory),
  instances: late(async () => (await import('./render/records.js')).renderInstances),
  logs: late(async () => (await import('./render/records.js')).renderLogs),
  mermaid: late(async () => (await import('./graph/mermaid.js')).renderMermaid),
  outputs: late(async () => (await import('./render/data.js')).renderOutputs),
  raw: late(async () => (await import('./render/data.js')).renderRaw),
  report: late(async () => (await import('./render/report.js')).renderReport),
  svg: late(async () => (await import('./graph/dot.js')).renderSvg),
};
