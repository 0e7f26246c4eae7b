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

/** What the command line may run: commands, and the pure code with which it shows their results. */
const CLI_CALLS = /^(cli|commands|support|diagnostics|values)\/|package\.json$/;

/** The modules that a file runs, now or later, as opposed to those from which it takes only types. */
function valueImports(text: string): string[] {
  const running = text.replace(/^(import|export) type \{[^}]*\} from .*$/gm, '');
  return ts.preProcessFile(running).importedFiles.map(({ fileName }) => fileName);
}

/** One cycle for each import that closes one, as `a -> b -> a`. */
function importCycles(graph: readonly { path: string; own: readonly string[] }[]): string[] {
  const importsOf = new Map(graph.map(({ path, own }) => [path, new Set(own)]));
  const done = new Set<string>();
  const visit = (path: string, trail: readonly string[]): string[] => {
    if (trail.includes(path)) return [[...trail.slice(trail.indexOf(path)), path].join(' -> ')];
    if (done.has(path)) return [];
    done.add(path);
    return [...(importsOf.get(path) ?? [])].flatMap((other) => visit(other, [...trail, path]));
  };
  return graph.flatMap(({ path }) => visit(path, []));
}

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
      called: valueImports(text)
        .filter((name) => name.startsWith('.'))
        .map(local),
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

test('the search for cycles finds a cycle, and takes no diamond for one', () => {
  const graph = (imports: Record<string, string[]>) => Object.entries(imports).map(([path, own]) => ({ path, own }));
  expect(importCycles(graph({ a: ['b', 'c'], b: ['d'], c: ['d'], d: [] }))).toEqual([]);
  expect(importCycles(graph({ a: ['b'], b: ['c'], c: ['d'], d: ['b'], e: ['e'] }))).toEqual([
    'b -> c -> d -> b',
    'e -> e',
  ]);
});

test('no files import each other in a cycle', () => {
  expect(importCycles(files)).toEqual([]);
});

test('no command imports another', () => {
  const shared = files
    .filter(({ layer }) => layer === 'commands')
    .flatMap(({ path, own }) =>
      own.filter((other) => other.startsWith('commands/')).map((other) => `${path} -> ${other}`),
    );
  expect(shared).toEqual([]);
});

test('the command line reaches the engine only through commands', () => {
  const bypasses = files
    .filter(({ layer }) => layer === 'cli')
    .flatMap(({ path, called }) =>
      called.filter((other) => !CLI_CALLS.test(other)).map((other) => `${path} -> ${other}`),
    );
  expect(bypasses).toEqual([]);
});

test('a late import counts as a call, and an import of types does not', () => {
  const text = "import type { A } from './a.js';\nimport { b, type B } from './b.js';\nawait import('./c.js');";
  expect(valueImports(text)).toEqual(['./b.js', './c.js']);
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
