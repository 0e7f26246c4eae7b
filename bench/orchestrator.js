// What opera itself costs: starting, and large graphs.
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { OPERA, medians, scratch, time, timeAndWeigh } from './measure.js';
import { STATS_PLAYBOOK } from './playbooks.js';
import { DEPLOY, peerTime, shown } from './rows.js';
import { graph, workers } from './templates.js';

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
  });
  /** @param {string[]} command */
  const validate = (command) => time([...command, 'validate', 'service.yaml'], folder).seconds;
  const [ours = NaN, node = NaN] = medians(41, [
    () => validate(OPERA),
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
 * @returns {Row[]}
 */
function scaling(shape) {
  const [small, large] = [1000, 10_000].map((count) => scratch({ 'service.yaml': graph(shape, count) }));
  return [DEPLOY, ['plan'], ['undeploy']].map((args) => {
    const [few, many] = [timeAndWeigh(args, small ?? ''), timeAndWeigh(args, large ?? '')];
    const ratio = many.seconds / few.seconds;
    return {
      work: `${args[0]} 10,000 nodes, ${shape}`,
      ours: shown(many.seconds),
      against: `${shown(few.seconds)}, 1,000 nodes`,
      result: `${ratio.toFixed(1)}x as long, ${Math.round(many.megabytes)} MB`,
      target: '12x at most, 300 MB',
      met: ratio <= 12 && many.megabytes <= 300,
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

/** @type {import('./rows.js').Benchmarks} */
export const ORCHESTRATOR = {
  validate: validation,
  thousand: withoutOperations,
  chain: () => scaling('chain'),
  diamonds: () => scaling('diamonds'),
  update: smallUpdate,
};
