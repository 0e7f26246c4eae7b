import { createHash } from 'node:crypto';
import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { Host } from '../../src/executor/runner.js';
import { skipWithoutSshd } from '../support/sshd.js';
import { entriesOf, LOCALHOST, newBench, type MODES } from './harness.js';
import { hostOf, MAY_SUDO, SUDO, useSshd } from './hosts.js';

const PROJECT = new URL('comparison', import.meta.url).pathname;
const MAY_SU = process.platform === 'linux' && process.getuid?.() === 0 && existsSync('/usr/bin/python3');

const pathsUnder = (folder: string): string[] =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? [path, ...pathsUnder(path)] : [path];
  });

/** Fields that differ between any two runs. */
const CHANCE = /^(start|end|delta|elapsed|[amc]time|inode|version|ansible_job_id|results_file|OPERA_ANSIBLE)$/;

function withoutChance(text: string): string {
  return (
    text
      .replace(/ansible-(tmp|local|moduletmp)-[\w.-]+/g, 'ansible-$1')
      .replace(/(opera-|sshd-|_payload_|\btmp(?=\w{8}\b)|\/pts\/)\w+/g, '$1')
      .replace(/^\.\w{8}$/, '.temporary')
      .replace(/(opera-\/(ssh\/)?)\d+/g, '$1')
      .replace(/127\.0\.0\.1 [\d ]+/g, '127.0.0.1')
      // The differences that docs/operations.md lists.
      .replace(/^\/bin\/sh -c '?echo BECOME-SUCCESS.*/s, 'SUDO_COMMAND')
      .replace(/Shared connection to \S+ closed.\r\n/, '')
      .replace(/^ {2}File ".*\r?\n( {4}.*\r?\n)*/gm, '')
  );
}

interface Run {
  readonly results: Record<string, Record<string, unknown>>;
  readonly files: Record<string, unknown>;
  /** The tasks that ran a module in Ansible's own way. */
  readonly unserved: string[];
}

async function runProject(mode: (typeof MODES)[number], host: Host, home: string): Promise<Run> {
  const bench = newBench(mode, { ANSIBLE_VERBOSITY: '3', ANSIBLE_BECOME_ALLOW_SAME_USER: 'true', TERM: 'vt100' });
  const out = bench.path('out');
  mkdirSync(out);
  for (const folder of [bench.scratch, out, bench.path('t')]) chmodSync(folder, 0o777);
  const sources = pathsUnder(PROJECT).filter((path) => lstatSync(path).isFile());
  const files = Object.fromEntries(sources.map((path) => [relative(PROJECT, path), readFileSync(path, 'utf8')]));
  const inputs = entriesOf({ out, ssh_home: home, may_su: MAY_SU, may_sudo: MAY_SUDO, user: SUDO.become_user });
  const { failure, stdout, stderr } = await bench.run('ansible', files['main.yaml']!, { files, host, inputs });
  expect([failure, bench.warnings], stderr).toEqual([undefined, []]);

  const revive = (key: string, value: unknown): unknown => {
    if (CHANCE.test(key)) return undefined;
    return typeof value === 'string' ? withoutChance(value.replaceAll(bench.scratch, '')) : value;
  };
  const lines = bench.read('results').trim().split('\n');
  const results = lines.map((line) => JSON.parse(line, revive) as { task: string });
  const count = (text: string, words: string): number => text.split(words).length;
  return {
    results: Object.fromEntries(results.map((result) => [result.task, result])),
    files: Object.fromEntries(pathsUnder(out).map((path) => [relative(out, path), describeFile(path)])),
    unserved: stdout
      .split(/^(?:TASK|RUNNING HANDLER) \[/m)
      .filter((text) => count(text, 'Using module file') > count(text, 'The module server ran'))
      .map((text) => text.slice(0, text.indexOf(']'))),
  };
}

function describeFile(path: string): unknown {
  const stats = lstatSync(path);
  const digest = stats.isFile() && createHash('sha256').update(readFileSync(path)).digest('hex');
  return [stats.mode.toString(8), stats.uid, stats.gid, stats.isSymbolicLink() ? readlinkSync(path) : digest];
}

async function compare(host: Host, home = ''): Promise<void> {
  const plain = await runProject('plain', host, home);
  const served = await runProject('warm', host, home);
  expect(Object.keys(served.results)).toEqual(Object.keys(plain.results));
  for (const [task, result] of Object.entries(plain.results)) expect.soft(served.results[task], task).toEqual(result);
  expect.soft(served.files).toEqual(plain.files);
  expect.soft(served.unserved).toEqual(plain.unserved.filter((task) => task.startsWith('fallback: ')));
  // That both ways did what the playbook means, and did not merely fail alike.
  expect(served.results).toMatchObject({
    'after the package': { value: 1 },
    collection: { doubled: 42, listed: ['factors'] },
    'process after the others': { spoiled: [false, false] },
    handler: { stdout: 'handled' },
    ...(MAY_SU && { 'copy as another user': { owner: 'nobody' } }),
  });
  expect(Object.keys(served.files)).toEqual(expect.arrayContaining(['a/tree/inner/two', 'fetched', 'left.thread']));
}

describe('a playbook cannot tell the module server from plain Ansible', { timeout: 900_000 }, () => {
  it('on this machine', () => compare(LOCALHOST));

  describe.skipIf(skipWithoutSshd)('over SSH', () => {
    const sshd = useSshd();
    it('on another', () => compare(hostOf(sshd()), sshd().home));
  });
});
