// What opera itself costs: starting, and large graphs.
import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { OPERA, medians, scratch, time, timeAndWeigh } from './measure.js';
import { STATS_PLAYBOOK } from './playbooks.js';
import { DEPLOY, peerTime, shown } from './rows.js';
import { graph, inTosca2, workers } from './templates.js';

/** @typedef {import('./rows.js').Row} Row */
/** @typedef {import('./rows.js').Options} Options */

/**
 * @param {Options} options
 * @returns {Row[]}
 */
function validation({ peer }) {
  const folder = scratch({
    'op.yaml': STATS_PLAYBOOK,
    'service.yaml': (at) => workers({ count: 3, implementation: 'op.yaml', folder: at }),
    'service-2.0.yaml': (at) => inTosca2(workers({ count: 3, implementation: 'op.yaml', folder: at })),
  });
  /** @type {(command: string[], template?: string) => number} */
  const validate = (command, template = 'service.yaml') => time([...command, 'validate', template], folder).seconds;
  const [ours = NaN, final = NaN, node = NaN] = medians(41, [
    () => validate(OPERA),
    () => validate(OPERA, 'service-2.0.yaml'),
    () => time([process.execPath, '-e', '0'], folder).seconds,
  ]);
  const result = `${(ours / node).toFixed(1)}x as long`;
  return [
    {
      work: 'validate a small template',
      ours: shown(ours),
      against: `${shown(node)}, node -e 0`,
      result,
      target: '2.5x at most',
      met: ours / node <= 2.5,
      peer: peerTime(peer, validate),
    },
    {
      work: 'validate it in TOSCA 2.0',
      ours: shown(final),
      against: `${shown(ours)}, in 1.3`,
      result: `${(final / ours).toFixed(2)}x as long`,
      target: '1.2x at most',
      met: final / ours <= 1.2,
    },
  ];
}

/**
 * @param {Options} options
 * @returns {Row[]}
 */
function withoutOperations({ peer }) {
  /** @param {string[]} command */
  const deploy = (command) => time([...command, ...DEPLOY], scratch({ 'service.yaml': graph('chain', 1000) })).seconds;
  const [ours = NaN, theirs] = medians(
    3,
    [OPERA, ...(peer ? [peer] : [])].map((command) => () => deploy(command)),
  );
  const row = { work: 'deploy a chain of 1,000 nodes without operations', ours: shown(ours), target: '10x' };
  if (theirs === undefined) return [{ ...row, against: 'needs --peer', result: '' }];
  return [
    {
      ...row,
      against: `${shown(theirs)}, the peer`,
      result: `${(theirs / ours).toFixed(1)}x faster`,
      met: theirs / ours >= 10,
      peer: shown(theirs),
    },
  ];
}

/**
 * @param {import('./templates.js').Shape} shape
 * @param {number} size
 * @param {number} mostMegabytes
 * @param {string[][]} commands
 * @returns {Row[]}
 */
function scaling(shape, size = 10_000, mostMegabytes = 300, commands = [DEPLOY, ['plan'], ['undeploy']]) {
  const [small, large] = [size / 10, size].map((count) => scratch({ 'service.yaml': graph(shape, count) }));
  return commands.map((args) => {
    const [few, many] = [timeAndWeigh(args, small ?? ''), timeAndWeigh(args, large ?? '')];
    const ratio = many.seconds / few.seconds;
    return {
      work: `${args[0]} ${size.toLocaleString('en')} nodes, ${shape}`,
      ours: shown(many.seconds),
      against: `${shown(few.seconds)}, a tenth of them`,
      result: `${ratio.toFixed(1)}x as long, ${Math.round(many.megabytes)} MB`,
      target: `12x at most, ${mostMegabytes} MB`,
      met: ratio <= 12 && many.megabytes <= mostMegabytes,
    };
  });
}

/** @returns {Row[]} */
function smallUpdate() {
  /** @type {(folder: string, changed?: number) => string} */
  const template = (folder, changed) => workers({ count: 1000, implementation: 'op.sh', folder, changed });
  const folder = scratch({ 'op.sh': 'echo "url=at-$who" >>"$OPERA_OUTPUTS"\n', 'service.yaml': template });
  const first = time([...OPERA, ...DEPLOY], folder).seconds;
  const instances = join(folder, '.opera', 'instances');
  const stamps = () => readdirSync(instances).map((name) => `${name} ${statSync(join(instances, name)).ctimeMs}`);
  const before = new Set(stamps());
  writeFileSync(join(folder, 'service.yaml'), template(folder, 500));
  const { seconds, stdout } = time([...OPERA, 'update'], folder);
  const [ran, rewritten] = [
    stdout.match(/Executing/g)?.length ?? 0,
    stamps().filter((stamp) => !before.has(stamp)).length,
  ];
  const result = `${ran} operation, ${rewritten} file rewritten`;
  return [
    {
      work: 'update 1 of 1,000 nodes',
      ours: shown(seconds),
      against: `${shown(first)}, its deploy`,
      result,
      target: "that node's only",
      met: ran === 1 && rewritten === 1,
    },
  ];
}

/**
 * What each further operation costs must not depend on the size of its Ansible project.
 * @param {Options} options
 * @returns {Row[]}
 */
function largeProject({ nodes = 20 }) {
  /** @type {(files: number) => number} */
  const perOperation = (files) => {
    const [one = NaN, many = NaN] = [1, 1 + 2 * nodes].map((count) => {
      const template = (/** @type {string} */ folder) =>
        `${workers({ count, implementation: 'op.yaml', folder })}metadata: { opera.ansible_project: . }\n`;
      const folder = scratch({ 'op.yaml': STATS_PLAYBOOK, 'service.yaml': template });
      for (let index = 0; index < files; index++) {
        const role = join(folder, 'roles', `role${index % 100}`, 'files');
        mkdirSync(role, { recursive: true });
        writeFileSync(join(role, `file${index}`), `${index}\n`.repeat(200));
      }
      return time([...OPERA, ...DEPLOY], folder).seconds;
    });
    return (many - one) / (2 * nodes);
  };
  const [few, many] = [perOperation(100), perOperation(5000)];
  return [
    {
      work: 'one more operation in a project of 5,000 files',
      ours: shown(many),
      against: `${shown(few)}, 100 files`,
      result: `${(many / few).toFixed(1)}x as long`,
      target: '2x at most',
      met: many / few <= 2,
    },
  ];
}

/** @type {import('./rows.js').Benchmarks} */
export const ORCHESTRATOR = {
  validate: validation,
  thousand: withoutOperations,
  chain: () => scaling('chain'),
  diamonds: () => scaling('diamonds'),
  huge: () => scaling('chain', 100_000, 1300, [DEPLOY, ['plan']]),
  update: smallUpdate,
  project: largeProject,
};
