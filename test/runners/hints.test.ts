import { afterAll, expect, it } from 'vitest';
import { Bench } from './harness.js';

const bench = new Bench('warm');
afterAll(() => bench.dispose());

const INSTALL = "'ansible-galaxy collection install acme.tools'";
const LIST_THE_FILE = "List the file, or its folder, among the operation's dependencies";

it.each<[string, object, string]>([
  ['role', { import_role: { name: 'site' } }, 'List the folder that holds site'],
  ['included role', { include_role: { name: 'site' } }, 'List the folder that holds site'],
  ["collection's role", { import_role: { name: 'acme.tools.site' } }, INSTALL],
  ["collection's module", { 'acme.tools.thing': {} }, INSTALL],
  ["collection's filter", { debug: { msg: '{{ 1 | acme.tools.twice }}' } }, INSTALL],
  ["collection's lookup", { debug: { msg: "{{ lookup('acme.tools.find') }}" } }, INSTALL],
  ['module', { thing: {} }, "list 'library'"],
  ['template', { template: { src: 'page.j2', dest: 'page' } }, LIST_THE_FILE],
  ['task file', { import_tasks: 'more.yaml' }, LIST_THE_FILE],
  ['variables file', { include_vars: 'more.yaml' }, LIST_THE_FILE],
  ['looked-up file', { debug: { msg: "{{ lookup('file', 'note') }}" } }, LIST_THE_FILE],
])('says how to supply a missing %s', async (_, task, hint) => {
  expect((await bench.play([task])).failure?.hint).toContain(hint);
});

it('does not blame the working folder for a file that is missing on the host', async () => {
  const { failure } = await bench.play([{ copy: { src: 'page', dest: 'copy', remote_src: true } }]);
  expect(failure).toMatchObject({ message: expect.stringContaining('not found'), hint: undefined });
});
