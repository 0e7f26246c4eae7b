import { readFileSync, readdirSync } from 'node:fs';
import { dirname, join, normalize } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';

const LAYERS =
  'support diagnostics graph values model functions syntax source parser resolver loader records secrets storage planner workflows executor stores runners engine commands cli'.split(
    ' ',
  );
const TOUCH_THE_WORLD = ['source', 'loader', 'stores', 'runners', 'engine', 'commands', 'cli'];
const PURE_MODULES = ['node:crypto', 'node:vm', 'node:path', 'node:path/posix'];

const files = readdirSync('src', { recursive: true, encoding: 'utf8' })
  .filter((path) => path.endsWith('.ts') && !path.includes('generated'))
  .map((path) => {
    const text = readFileSync(join('src', path), 'utf8');
    const imports = ts.preProcessFile(text).importedFiles.map(({ fileName }) => fileName);
    const local = (name: string) => normalize(join(dirname(path), name)).replace(/\.js$/, '.ts');
    return {
      path,
      text,
      layer: path.split('/')[0]!,
      own: imports.filter((name) => name.startsWith('.')).map(local),
      foreign: imports.filter((name) => !name.startsWith('.')),
    };
  });

test('every folder is a known layer', () => {
  expect([...new Set(files.map(({ layer }) => layer))].sort()).toEqual([...LAYERS, 'index.ts'].sort());
});

test('a folder imports only from the folders before it', () => {
  const rank = (path: string) =>
    path === 'index.ts' ? LAYERS.indexOf('commands') : LAYERS.indexOf(path.split('/')[0]!);
  const upward = files.flatMap(({ path, own }) =>
    own.filter((other) => rank(other) > rank(path)).map((other) => `${path} -> ${other}`),
  );
  expect(upward).toEqual([]);
});

test('the core does no I/O', () => {
  const core = files.filter(({ layer }) => !TOUCH_THE_WORLD.includes(layer));
  const impure = core.flatMap(({ path, foreign, text }) => [
    ...foreign
      .filter((name) => !PURE_MODULES.includes(name) && !text.includes(`import type { ErrorObject } from '${name}'`))
      .map((name) => `${path} imports ${name}`),
    ...[...text.matchAll(/\b(process\.\w+|console\.\w+|fetch\()/g)].map(([use]) => `${path} uses ${use}`),
  ]);
  expect(impure).toEqual([]);
});

test('the resolver and the planner have no clock and no chance', () => {
  const deciding = files.filter(({ layer }) => layer === 'resolver' || layer === 'planner');
  expect(
    deciding.filter(({ text }) => /Date\.now|new Date\(\)|performance\.now|random/.test(text)).map(({ path }) => path),
  ).toEqual([]);
});
