// What the command line calls to do its work. Each module runs only when called for, which keeps start-up short.

function late<Args extends unknown[], Result>(
  load: () => Promise<(...args: Args) => Result>,
): (...args: Args) => Promise<Awaited<Result>> {
  return async (...args): Promise<Awaited<Result>> => await (await load())(...args);
}

export const commands = {
  deploy: late(async () => (await import('../commands/deploy.js')).deploy),
  diff: late(async () => (await import('../commands/diff.js')).diff),
  doctor: late(async () => (await import('../commands/doctor.js')).doctor),
  acceptInstances: late(async () => (await import('../commands/state-accept.js')).acceptInstances),
  forgetInstances: late(async () => (await import('../commands/state-rm.js')).forgetInstances),
  graph: late(async () => (await import('../commands/graph.js')).graph),
  history: late(async () => (await import('../commands/history.js')).history),
  info: late(async () => (await import('../commands/info.js')).info),
  init: late(async () => (await import('../commands/init.js')).init),
  listInstances: late(async () => (await import('../commands/state-list.js')).listInstances),
  logs: late(async () => (await import('../commands/logs.js')).logs),
  notify: late(async () => (await import('../commands/notify.js')).notify),
  outputs: late(async () => (await import('../commands/outputs.js')).outputs),
  packageCsar: late(async () => (await import('../commands/package.js')).packageCsar),
  plan: late(async () => (await import('../commands/plan.js')).plan),
  pullState: late(async () => (await import('../commands/state-pull.js')).pullState),
  pushState: late(async () => (await import('../commands/state-push.js')).pushState),
  refresh: late(async () => (await import('../commands/refresh.js')).refresh),
  repairState: late(async () => (await import('../commands/repair.js')).repairState),
  rollback: late(async () => (await import('../commands/rollback.js')).rollback),
  runOperation: late(async () => (await import('../commands/run.js')).runOperation),
  runWorkflow: late(async () => (await import('../commands/run.js')).runWorkflow),
  showInstance: late(async () => (await import('../commands/state-show.js')).showInstance),
  undeploy: late(async () => (await import('../commands/undeploy.js')).undeploy),
  unpackageCsar: late(async () => (await import('../commands/unpackage.js')).unpackageCsar),
  update: late(async () => (await import('../commands/update.js')).update),
  validate: late(async () => (await import('../commands/validate.js')).validate),
};

export const render = {
  checkup: late(async () => (await import('./render/checkup.js')).renderCheckup),
  data: late(async () => (await import('./render/data.js')).renderData),
  dot: late(async () => (await import('./graph/dot.js')).renderDot),
  history: late(async () => (await import('./render/records.js')).renderHistory),
  instances: late(async () => (await import('./render/records.js')).renderInstances),
  logs: late(async () => (await import('./render/records.js')).renderLogs),
  mermaid: late(async () => (await import('./graph/mermaid.js')).renderMermaid),
  outputs: late(async () => (await import('./render/data.js')).renderOutputs),
  raw: late(async () => (await import('./render/data.js')).renderRaw),
  report: late(async () => (await import('./render/report.js')).renderReport),
  svg: late(async () => (await import('./graph/dot.js')).renderSvg),
};
