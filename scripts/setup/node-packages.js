import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, say, SetupError, succeeds } from './programs.js';

/** @typedef {Record<string, { version?: string, optional?: boolean }>} LockedPackages */

export function installNodePackages() {
  if (areCurrent()) return;
  say('installing the npm packages');
  if (!succeeds(['npm', 'ci', '--include=dev', '--no-audit', '--no-fund'])) throw new SetupError('`npm ci` failed.');
}

/** npm records what it installed in a lockfile of its own, which it writes last. */
function areCurrent() {
  const installed = packagesIn('node_modules/.package-lock.json');
  const wanted = packagesIn('package-lock.json');
  if (installed === undefined || wanted === undefined) return false;
  return Object.entries(wanted).every(([path, { version, optional }]) => {
    if (path === '' || (optional && !(path in installed))) return true;
    return installed[path]?.version === version && existsSync(join(ROOT, path));
  });
}

/**
 * @param {string} lockfile
 * @returns {LockedPackages | undefined}
 */
function packagesIn(lockfile) {
  try {
    return JSON.parse(readFileSync(join(ROOT, lockfile), 'utf8')).packages;
  } catch {
    return undefined;
  }
}
