// What the files of benchmarks share. Each exports its benchmarks by the name that `--only` takes.

/**
 * @typedef {object} Row
 * @property {string} work
 * @property {string} ours
 * @property {string} against
 * @property {string} result
 * @property {string} target
 * @property {boolean} [met]
 * @property {string} [peer]
 * @property {string} [mitogen]
 */

/**
 * @typedef {object} Options
 * @property {string[]} [peer] another command that takes xOpera's arguments
 * @property {string} [mitogen] the folder that holds `ansible_mitogen`
 * @property {number} [nodes] how many nodes the benchmarks of operations deploy
 * @property {number} [sample] for how many of them `ansible-playbook` is really run
 */

/** @typedef {Record<string, (options: Options) => Row[] | Promise<Row[]>>} Benchmarks */

export const DEPLOY = ['deploy', 'service.yaml'];

/** @param {number} seconds */
export const shown = (seconds) => (seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`);

/**
 * @param {string[] | undefined} peer
 * @param {(command: string[]) => number} run
 * @returns {string | undefined}
 */
export function peerTime(peer, run) {
  try {
    return peer && shown(run(peer));
  } catch {
    return 'failed';
  }
}
