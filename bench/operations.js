// Deploys nodes that each have one playbook, against one `ansible-playbook` for each node.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';
import { OPERA, medians, scratch, time } from './measure.js';
import { FILES_PLAYBOOK, REALISTIC_PLAYBOOK, STATS_PLAYBOOK } from './playbooks.js';
import { DEPLOY, peerTime, shown } from './rows.js';
import { workers } from './templates.js';

/** @typedef {import('./rows.js').Row} Row */
/** @typedef {import('./rows.js').Options} Options */

/** @typedef {{ address: string, port: number, user: string, identityFile: string }} Sshd */
/** @typedef {Record<string, string>} Env */

/**
 * @typedef {object} Work
 * @property {string} name
 * @property {string} playbook
 * @property {number} target how many times faster opera should be
 * @property {number} nodes unless `--nodes` says otherwise
 * @property {number} [rounds]
 * @property {Env} [settings] of Ansible, for every contender
 */

/**
 * @param {Work} work
 * @param {Options} options
 * @param {Sshd} [sshd]
 * @returns {Row}
 */
function compare(work, options, sshd) {
  const { name, playbook, target, rounds = 1, settings } = work;
  const { nodes = work.nodes, peer, mitogen } = options;
  const sample = Math.min(options.sample ?? nodes, nodes);
  const project = () =>
    scratch({
      'op.yaml': playbook,
      'service.yaml': (folder) =>
        workers({ count: nodes, implementation: 'op.yaml', folder: join(folder, 'out'), address: sshd?.address }),
    });
  /** @type {(folder: string) => Env} */
  const env = (folder) => ({
    ...settings,
    ...(sshd && {
      OPERA_SSH_USER: sshd.user,
      OPERA_SSH_IDENTITY_FILE: sshd.identityFile,
      ANSIBLE_REMOTE_PORT: String(sshd.port),
    }),
    ANSIBLE_REMOTE_TMP: join(folder, 'remote'),
  });
  /** Stock Ansible's own connection reuse, kept out of the user's home. @type {(folder: string) => Env} */
  const stockEnv = (folder) => ({
    ...env(folder),
    ANSIBLE_SSH_CONTROL_PATH_DIR: folder,
    ANSIBLE_SSH_ARGS:
      '-C -o ControlMaster=auto -o ControlPersist=5s -o UserKnownHostsFile=/dev/null -o StrictHostKeyChecking=no',
  });
  const inventory = JSON.stringify({ all: { hosts: { opera: hostVariables(sshd) } } });

  /** @param {Env} [strategy] */
  const oneByOne = (strategy) => {
    const folder = project();
    writeFileSync(join(folder, 'hosts.yaml'), inventory);
    const seconds = Array.from({ length: sample }, (_, index) => {
      const variables = JSON.stringify({ who: `n${index}_0`, folder: join(folder, 'out') });
      const command = ['ansible-playbook', '-i', 'hosts.yaml', '-e', variables, 'op.yaml'];
      return time(command, folder, { ...stockEnv(folder), ...strategy }).seconds;
    });
    // The runs that a sample leaves out count as its fastest, which can only understate opera's lead.
    return seconds.reduce((sum, each) => sum + each) + (nodes - sample) * Math.min(...seconds);
  };
  /** @type {(command: string[], envOf?: typeof env) => number} */
  const deploy = (command, envOf = env) => {
    const folder = project();
    return time([...command, ...DEPLOY], folder, envOf(folder)).seconds;
  };
  const [base = NaN, ours = NaN] = medians(rounds, [oneByOne, () => deploy(OPERA)]);
  const rival = mitogen === undefined ? undefined : withMitogen(mitogen, oneByOne);
  return {
    work: `${nodes} nodes: ${name}${sshd ? ', over SSH' : ''}`,
    ours: shown(ours),
    against: `${shown(base)}, one ansible-playbook each`,
    result: `${(base / ours).toFixed(1)}x faster`,
    target: `${target}x${rival ? ', ahead of Mitogen' : ''}`,
    met: base / ours >= target && (typeof rival !== 'number' || ours < rival),
    peer: peerTime(peer, (command) => deploy(command, stockEnv)),
    mitogen: typeof rival === 'number' ? `${shown(rival)}, ${(base / rival).toFixed(1)}x faster` : rival,
  };
}

/**
 * @param {string} folder
 * @param {(strategy: Env) => number} run
 * @returns {number | 'failed'}
 */
function withMitogen(folder, run) {
  const plugins = join(folder, 'ansible_mitogen', 'plugins', 'strategy');
  try {
    return run({
      ANSIBLE_STRATEGY: 'mitogen_linear',
      ANSIBLE_HOST_KEY_CHECKING: 'false',
      ANSIBLE_STRATEGY_PLUGINS: plugins,
    });
  } catch (thrown) {
    console.error(`Mitogen: ${String(thrown)}`);
    return 'failed';
  }
}

/**
 * @param {Sshd} [sshd]
 * @returns {Record<string, string | undefined>}
 */
function hostVariables(sshd) {
  if (sshd) {
    return { ansible_host: sshd.address, ansible_user: sshd.user, ansible_ssh_private_key_file: sshd.identityFile };
  }
  const { stdout } = time(['ansible-playbook', '--version'], scratch({}));
  const python = /python version = .*\((\/[^)]*)\)/.exec(stdout)?.[1];
  return { ansible_connection: 'local', ansible_python_interpreter: python };
}

/**
 * @param {Work} work
 * @param {Options} options
 * @returns {Promise<Row>}
 */
async function compareOverSsh(work, options) {
  const helper = join(scratch({}), 'sshd.mjs');
  buildSync({ entryPoints: ['test/support/sshd.ts'], outfile: helper, bundle: true, platform: 'node', format: 'esm' });
  const sshd = await (await import(pathToFileURL(helper).href)).startSshd();
  try {
    return compare(work, options, sshd);
  } finally {
    await sshd.stop();
  }
}

/**
 * The user becomes itself, which takes every step that becoming root does and leaves files that can be removed.
 * @param {(work: Work, options: Options) => Row | Promise<Row>} measure
 * @param {Options} options
 * @returns {Promise<Row[]>}
 */
async function withBecome(measure, options) {
  const { username, uid } = userInfo();
  const hasSudo = spawnSync('sudo', ['-n', '-u', username, 'true']).status === 0;
  if (!hasSudo && uid !== 0) {
    return [{ work: 'become', ours: '', against: 'needs root, or sudo without a password', result: '', target: '4x' }];
  }
  const method = hasSudo ? 'sudo' : 'su';
  const settings = {
    ANSIBLE_BECOME: 'true',
    ANSIBLE_BECOME_METHOD: method,
    ANSIBLE_BECOME_USER: username,
    ANSIBLE_BECOME_ALLOW_SAME_USER: 'true',
  };
  return [await measure({ ...REALISTIC, name: `${REALISTIC.name} with ${method}`, target: 4, settings }, options)];
}

const STATS = { name: 'set_stats', playbook: STATS_PLAYBOOK, nodes: 50 };
const FILES = { name: 'file, copy and set_stats', playbook: FILES_PLAYBOOK, nodes: 50 };
const REALISTIC = { name: 'a realistic playbook', playbook: REALISTIC_PLAYBOOK, nodes: 20 };

/** @type {import('./rows.js').Benchmarks} */
export const OPERATIONS = {
  realistic: (options) => [compare({ ...REALISTIC, target: 4 }, options)],
  'realistic-ssh': async (options) => [await compareOverSsh({ ...REALISTIC, target: 5 }, options)],
  become: (options) => withBecome(compare, options),
  'become-ssh': (options) => withBecome(compareOverSsh, options),
  files: (options) => [compare({ ...FILES, target: 5 }, options)],
  'files-ssh': async (options) => [await compareOverSsh({ ...FILES, target: 6 }, options)],
  stats: (options) => [compare({ ...STATS, target: 8, rounds: 3 }, options)],
};
