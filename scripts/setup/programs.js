import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** A failure whose message tells the user what to do. */
export class SetupError extends Error {}

/** @param {string} message */
export function say(message) {
  console.error(`setup: ${message}`);
}

/**
 * Runs a step of the set-up. Its output goes to stderr, which leaves stdout to the command that follows.
 * @param {readonly string[]} command
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 * @returns {boolean}
 */
export function succeeds([program = '', ...args], options = {}) {
  return spawnSync(program, args, { cwd: ROOT, stdio: ['ignore', 2, 2], ...options }).status === 0;
}

/**
 * @param {string} name
 * @param {readonly string[]} [alsoIn] folders to try after PATH
 * @returns {string | undefined}
 */
export function findProgram(name, alsoIn = []) {
  const folders = [...(process.env.PATH ?? '').split(delimiter), ...alsoIn];
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

/** @param {string} path */
function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * The folder that holds `initdb` and `postgres`. Debian keeps them off PATH, in a folder for each version.
 * @returns {string | undefined}
 */
export function postgresPrograms() {
  const debian = '/usr/lib/postgresql';
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = versions.map((version) => join(debian, version, 'bin'));
  const onPath = findProgram('initdb');
  if (onPath !== undefined) folders.push(dirname(realpathSync(onPath)));
  return folders.find((folder) => ['initdb', 'postgres'].every((name) => isExecutable(join(folder, name))));
}
