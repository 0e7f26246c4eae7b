// `npm run bench -- [--only NAMES] [--nodes N] [--sample N] [--mitogen FOLDER] [--peer COMMAND]`. See docs/performance.md.
import { existsSync } from 'node:fs';
import { cpus } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { scratch, time } from './measure.js';
import { OPERATIONS } from './operations.js';
import { ORCHESTRATOR } from './orchestrator.js';
import { GROWTH } from './shapes.js';

/** @type {import('./rows.js').Benchmarks} */
const BENCHMARKS = { ...OPERATIONS, ...ORCHESTRATOR, ...GROWTH };

const { values } = parseArgs({
  options: {
    only: { type: 'string' },
    nodes: { type: 'string' },
    sample: { type: 'string' },
    mitogen: { type: 'string' },
    peer: { type: 'string' },
  },
});
const peer = values.peer?.split(' ');
const mitogen = values.mitogen && resolve(values.mitogen);
const [nodes, sample] = /** @type {const} */ (['nodes', 'sample']).map((name) => {
  const text = values[name];
  if (text !== undefined && !/^[1-9]\d*$/.test(text)) throw new Error(`--${name} takes a number from 1, not '${text}'`);
  return text === undefined ? undefined : Number(text);
});
const chosen = (values.only?.split(',') ?? Object.keys(BENCHMARKS)).flatMap((name) =>
  name === 'operations' ? Object.keys(OPERATIONS) : [name],
);

const unknown = chosen.find((name) => !(name in BENCHMARKS));
if (unknown !== undefined) {
  throw new Error(`--only takes some of operations,${Object.keys(BENCHMARKS).join(',')}, not '${unknown}'`);
}
if (mitogen !== undefined && !existsSync(join(mitogen, 'ansible_mitogen'))) {
  throw new Error(`--mitogen takes the folder that holds ansible_mitogen, not '${values.mitogen}'`);
}

const ansible = time(['ansible-playbook', '--version'], scratch({})).stdout.split('\n')[0];
console.log(`${cpus().length} x ${cpus()[0]?.model}, Node ${process.version}, ${ansible}\n`);
/** @param {string[]} cells */
const print = (cells) => console.log(`| ${cells.join(' | ')} |`);
const headings = [
  'Work',
  'opera',
  'Against',
  'Result',
  'Target',
  'Met',
  ...(mitogen ? ['Mitogen'] : []),
  ...(peer ? ['Peer'] : []),
];
print(headings);
print(headings.map(() => '---'));
for (const name of chosen) {
  for (const row of (await BENCHMARKS[name]?.({ nodes, sample, peer, mitogen })) ?? []) {
    print([
      row.work,
      row.ours,
      row.against,
      row.result,
      row.target,
      row.met === undefined ? '' : row.met ? 'yes' : 'NO',
      ...(mitogen ? [row.mitogen ?? ''] : []),
      ...(peer ? [row.peer ?? ''] : []),
    ]);
  }
}
