// `npm run bench -- [--peer COMMAND] [--only WORD]`. docs/performance.md explains each row.
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { buildSync } from 'esbuild';
import { OPERA, medians, scratch, time, timeAndWeigh } from './measure.js';
import { FILES_PLAYBOOK, STATS_PLAYBOOK, graph, workers } from './templates.js';

const { values: options } = parseArgs({ options: { peer: { type: 'string' }, only: { type: 'string' } } });
const peer = options.peer?.split(' ');
const OPERATIONS = 50;
const DEPLOY = ['deploy', 'service.yaml'];

/** @typedef {{ work: string, ours: string, against: string, result: string, target: string, met?: boolean, peer?: string }} Row */

/** @param {number} seconds */
const shown = (seconds) => (seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`);

/**
 * @param {(command: string[]) => number} run
 * @returns {string | undefined}
 */
function peerTime(run) {
  try {
    return peer && shown(run(peer));
  } catch {
    return 'failed';
  }
}

/**
 * @param {string} work
 * @param {string} playbook
 * @param {{ target: number, rounds: number }} goal
 * @param {{ address: string, port: number, user: string, identityFile: string }} [sshd]
 * @returns {Row}
 */
function operations(work, playbook, { target, rounds }, sshd) {
  const project = () =>
    scratch({
      'op.yaml': playbook,
      'ansible.cfg': '[defaults]\nretry_files_enabled = False\n',
      'service.yaml': (folder) =>
        workers({ count: OPERATIONS, implementation: 'op.yaml', folder: join(folder, 'out'), address: sshd?.address }),
    });
  /** @type {(folder: string) => Record<string, string>} */
  const env = (folder) => ({
    ...(sshd && {
      OPERA_SSH_USER: sshd.user,
      OPERA_SSH_IDENTITY_FILE: sshd.identityFile,
      ANSIBLE_REMOTE_PORT: String(sshd.port),
    }),
    ANSIBLE_REMOTE_TMP: join(folder, 'remote'),
  });
  /** Stock Ansible's own connection reuse, kept out of the user's home. @type {(folder: string) => Record<string, string>} */
  const stockEnv = (folder) => ({
    ...env(folder),
    ANSIBLE_SSH_CONTROL_PATH_DIR: folder,
    ANSIBLE_SSH_ARGS:
      '-C -o ControlMaster=auto -o ControlPersist=5s -o UserKnownHostsFile=/dev/null -o StrictHostKeyChecking=no',
  });
  const python = /python version = .*\((\/[^)]*)\)/.exec(
    time(['ansible-playbook', '--version'], project()).stdout,
  )?.[1];
  const host = sshd
    ? { ansible_host: sshd.address, ansible_user: sshd.user, ansible_ssh_private_key_file: sshd.identityFile }
    : { ansible_connection: 'local', ansible_python_interpreter: python };

  const oneByOne = () => {
    const stock = project();
    writeFileSync(join(stock, 'hosts.yaml'), JSON.stringify({ all: { hosts: { opera: host } } }));
    let seconds = 0;
    for (let index = 0; index < OPERATIONS; index++) {
      const variables = JSON.stringify({ who: `n${index}_0`, folder: join(stock, 'out') });
      seconds += time(
        ['ansible-playbook', '-i', 'hosts.yaml', '-e', variables, 'op.yaml'],
        stock,
        stockEnv(stock),
      ).seconds;
    }
    return seconds;
  };
  /** @type {(command: string[], settings?: typeof env) => number} */
  const deploy = (command, settings = env) => {
    const folder = project();
    return time([...command, ...DEPLOY], folder, settings(folder)).seconds;
  };
  const [base = NaN, ours = NaN] = medians(rounds, [oneByOne, () => deploy(OPERA)]);
  return {
    work,
    ours: shown(ours),
    against: `${shown(base)}, one ansible-playbook each`,
    result: `${(base / ours).toFixed(1)}x faster`,
    target: `${target}x`,
    met: base / ours >= target,
    peer: peerTime((command) => deploy(command, stockEnv)),
  };
}

/** @returns {Promise<Row[]>} */
async function overSsh() {
  const helper = join(scratch({}), 'sshd.mjs');
  buildSync({ entryPoints: ['test/support/sshd.ts'], outfile: helper, bundle: true, platform: 'node', format: 'esm' });
  const sshd = await (await import(pathToFileURL(helper).href)).startSshd();
  try {
    return [operations('50 nodes: file, copy and set_stats over SSH', FILES_PLAYBOOK, { target: 2, rounds: 1 }, sshd)];
  } finally {
    await sshd.stop();
  }
}

/** @returns {Row[]} */
function validation() {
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
      peer: peerTime(validate),
    },
  ];
}

/** @returns {Row[]} */
function withoutOperations() {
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

/** @type {Record<string, () => Row[] | Promise<Row[]>>} */
const BENCHMARKS = {
  stats: () => [operations('50 nodes: set_stats', STATS_PLAYBOOK, { target: 6, rounds: 5 })],
  files: () => [operations('50 nodes: file, copy and set_stats', FILES_PLAYBOOK, { target: 2, rounds: 1 })],
  ssh: overSsh,
  validate: validation,
  thousand: withoutOperations,
  chain: () => scaling('chain'),
  diamonds: () => scaling('diamonds'),
  update: smallUpdate,
};

const chosen = options.only?.split(',') ?? Object.keys(BENCHMARKS);
const unknown = chosen.find((name) => !(name in BENCHMARKS));
if (unknown !== undefined)
  throw new Error(`--only takes some of ${Object.keys(BENCHMARKS).join(',')}, not '${unknown}'`);

const ansible = time(['ansible-playbook', '--version'], scratch({})).stdout.split('\n')[0];
console.log(`${cpus().length} x ${cpus()[0]?.model}, Node ${process.version}, ${ansible}\n`);
/** @param {string[]} cells */
const print = (cells) => console.log(`| ${cells.join(' | ')} |`);
const headings = ['Work', 'opera', 'Against', 'Result', 'Target', 'Met', ...(peer ? ['Peer'] : [])];
print(headings);
print(headings.map(() => '---'));
for (const name of chosen) {
  for (const row of (await BENCHMARKS[name]?.()) ?? []) {
    print([
      row.work,
      row.ours,
      row.against,
      row.result,
      row.target,
      row.met === undefined ? '' : row.met ? 'yes' : 'NO',
      ...(peer ? [row.peer ?? ''] : []),
    ]);
  }
}
