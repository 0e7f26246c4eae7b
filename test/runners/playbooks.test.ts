import { existsSync } from 'node:fs';
import { afterAll, describe, expect, it } from 'vitest';
import type { RunResult } from '../../src/executor/runner.js';
import { formatJson, parseJson } from '../../src/values/json.js';
import { map, string, type MapValue } from '../../src/values/value.js';
import { Bench, entriesOf, MODES, outputsOf, playbook, setStats, type Extras } from './harness.js';

const PRIVATE = { OPERA_PASSPHRASE: 'a', OPERA_STATE_URL: 'b', OPERA_INPUT_word: 'c', OPERA_OTHER: 'd' };
const benches = MODES.map((mode) => new Bench(mode, PRIVATE));
afterAll(() => Promise.all(benches.map((bench) => bench.dispose())));

/** Runs a playbook through the plain and the warm runner, and requires the same from both. */
async function both(source: string | object[], extras: Extras = {}): Promise<RunResult & { tasks: string[] }> {
  const text = typeof source === 'string' ? source : playbook(source);
  const [plain, warm] = await Promise.all(
    benches.map(async (bench) => {
      const tasks: string[] = [];
      const result = await bench.run('ansible', text, { ...extras, onTask: (name) => tasks.push(name) });
      expect(bench.warnings).toEqual([]);
      return { ...result, tasks };
    }),
  );
  const comparable = (result: unknown): unknown =>
    JSON.parse(
      JSON.stringify(result)
        .replace(/\/[\w/.-]*\/opera-\w+\/\d+/g, 'JOB')
        .replace(/\d+:\d\d:\d\d\.\d+/g, 'TIME'),
    );
  expect(comparable(warm)).toEqual(comparable(plain));
  return warm!;
}

describe('a playbook, under both runners', () => {
  it('reports its tasks, its output and exact, aggregated stats', async () => {
    const result = await both(`
- hosts: all
  gather_facts: false
  tasks:
    - { name: greet, debug: { msg: hello there } }
    - set_stats: { data: { big: 9007199254740995, whole: 2.0, sum: 1, day: 2020-01-02 } }
    - { name: add, set_stats: { data: { sum: 2 } }, no_log: true }
    - { name: ignored, set_stats: { data: { own: 1 }, per_host: true } }`);
    expect(formatJson(map(result.outputs))).toBe(
      '{"big": 9007199254740995, "whole": 2.0, "sum": 3, "day": "2020-01-02"}',
    );
    expect(result.tasks).toEqual(['greet', 'set_stats', 'add', 'ignored']);
    expect(result.stdout).toContain('"msg": "hello there"');
  });

  it("runs in its own folder, on xOpera's inventory, without our secrets", async () => {
    const seen = {
      host: '{{ inventory_hostname }} {{ ansible_host }} {{ ansible_connection }}',
      config: '{{ ansible_config_file }}',
      files: '{{ lookup("pipe", "ls -A . sub; sub/tool") }}',
      variables: '{{ lookup("pipe", "env | grep ^OPERA_ | cut -d= -f1 | sort") }}',
      folder: '{{ playbook_dir }}',
      unset: '{{ absent is defined | string }}',
    };
    const outputs = outputsOf(
      await both('', {
        work: { kind: 'run', language: 'ansible', primary: '-a b.yml' },
        files: { '-a b.yml': playbook([setStats(seen)]), sub: 'replaced', 'sub/tool': '#!/bin/sh\necho ran' },
      }),
    );
    expect(outputs).toMatchObject({ host: 'opera localhost local', config: `${outputs.folder}/ansible.cfg` });
    expect(String(outputs.files).split('\n')).toEqual(expect.arrayContaining(['-a b.yml', 'tool', 'ran']));
    expect(outputs.variables).toMatch(/OPERA_OTHER/);
    expect(outputs.variables).not.toMatch(/PASSPHRASE|STATE_URL|INPUT|REPORT/);
    expect(existsSync(String(outputs.folder))).toBe(false);
  });

  const texts = [
    '{{ 7*7 }}',
    '{% if',
    '#jinja2:x',
    'yes',
    '0755',
    '',
    ' a\n"\\\t',
    'é😀\u2028\u0085',
    '2020-01-02',
    '~',
  ];
  it.each([
    ['text', { deep: [{ texts }] }],
    ['keys and wrappers', { '{{ 6*6 }}': texts, a: { __ansible_unsafe: '{{ 1 }}' }, b: { __ansible_vault: 'x' } }],
  ])("keeps users' %s as they are, and expands what the template wrote", async (_, data) => {
    const numbers = '[9007199254740993, 1.0, 1e+21, true, null]';
    const result = await both(
      [
        setStats({ data: '{{ data }}', numbers: '{{ numbers }}', expanded: '{{ authored }}' }),
        { ...setStats({ keys: ['{{ item.key }}'] }), loop: '{{ data | dict2items }}' },
      ],
      {
        inputs: [
          ...entriesOf({ data, word: '{{ 2*2 }}' }),
          ['numbers', parseJson(numbers)],
          ['authored', { ...string('{{ 6*7 }}-{{ word }}'), authored: true }],
        ],
      },
    );
    expect(outputsOf(result)).toMatchObject({ data, keys: Object.keys(data), expanded: '42-{{ 2*2 }}' });
    expect(formatJson(new Map(result.outputs).get('numbers') as MapValue)).toBe(numbers);
  });

  it('changes files, gathers facts and passes environments', async () => {
    const file = '{{ playbook_dir }}/made/file';
    const result = await both([
      { setup: { gather_subset: ['!all', '!min', 'env'] } },
      { file: { path: '{{ playbook_dir }}/made', state: 'directory' } },
      { copy: { dest: file, content: 'é', mode: '0640' } },
      { shell: `cat ${file}; echo $WORD; pwd`, environment: { WORD: '!' }, register: 'shown' },
      setStats({
        text: '{{ shown.stdout | replace(playbook_dir, "here") }}',
        other: '{{ ansible_facts.env.OPERA_OTHER }}',
      }),
    ]);
    expect(outputsOf(result)).toEqual({ text: 'é!\nhere', other: 'd' });
  });

  it('names the failure that ended it, not those ignored or rescued, and keeps earlier stats', async () => {
    const result = await both([
      { name: 'ignored', fail: {}, ignore_errors: true },
      { block: [{ name: 'rescued', fail: {} }], rescue: [setStats({ id: 7 })] },
      {
        block: [{ name: 'check', shell: 'echo no {{ item }} >&2; test {{ item }} = a', loop: ['a', 'b'] }],
        always: [{ block: [{ name: 'tidy', fail: {} }], rescue: [{ debug: {} }] }],
      },
    ]);
    expect(result.failure).toMatchObject({ kind: 'failed', task: 'check' });
    expect(result.failure?.message).toMatch(/^item b: .*non-zero return code.*\nno b$/);
    expect(result.outputs).toEqual(entriesOf({ id: 7 }));
  });

  it('keeps what a no_log task said out of the failure', async () => {
    const result = await both([{ name: 'quiet', fail: { msg: '{{ item }}' }, loop: ['{{ word }}'], no_log: true }], {
      inputs: entriesOf({ word: 'hunter2' }),
    });
    expect(result.failure).toMatchObject({ task: 'quiet', message: expect.stringContaining('no_log') });
    expect(JSON.stringify(result.failure)).not.toContain('hunter2');
  });

  it('fails when no play matches a host, but not when one does', async () => {
    expect((await both(playbook([], 'web'))).failure?.kind).toBe('no-hosts');
    expect((await both('[{hosts: web}, {hosts: localhost, gather_facts: false}]')).failure).toBeUndefined();
  });

  it('tells a parse error from an unreachable host', async () => {
    const { failure } = await both([{ no_such_module: {} }]);
    expect(failure).toMatchObject({ kind: 'syntax', message: expect.stringMatching(/parse.*no_such_module/s) });
  });

  it('checks syntax without running anything', async () => {
    const work = { kind: 'check', language: 'ansible', primary: 'main' } as const;
    expect(await both([{ fail: {} }], { work })).toMatchObject({ failure: undefined, tasks: [] });
    expect((await both('- hosts: [', { work })).failure?.kind).toBe('syntax');
  });

  it("uses the roles, modules and plugins beside it, even over Ansible's own, and leaves none behind", async () => {
    const module = (body: string): string =>
      `#!/usr/bin/python\nfrom ansible.module_utils.basic import AnsibleModule\n${body}\n`;
    const tasks = [
      { ping: {}, register: 'module' },
      { stat: { path: '.' }, register: 'utility' },
      { debug: { msg: 'stock' }, register: 'action' },
      setStats({
        seen: '{{ module.ping }} {{ utility.marked | default("stock") }} {{ action.msg }} {{ lookup("env", "OPERA_OTHER") }}',
        left: '{{ fact | default("no") }} {{ word | default("no") }} {{ lookup("pipe", "echo ${LEAK:-no}") }}',
      }),
    ];
    const files = {
      'roles/own/tasks/main.yml': '- set_fact: { fact: "{{ word | shout }}", cacheable: true }',
      'library/ping.py': module('AnsibleModule({}).exit_json(ping="own")'),
      'module_utils/basic.py': `import sys\nclass AnsibleModule:
  def __init__(self, *_, **__): self.exit_json()
  def exit_json(self): print('{"marked": "own", "ping": "own"}'); sys.exit()`,
      'action_plugins/debug.py': `from ansible.plugins.action import ActionBase
class ActionModule(ActionBase):
  def run(self, tmp=None, task_vars=None): return {"msg": "own"}`,
      'lookup_plugins/env.py': `from ansible.plugins.lookup import LookupBase
class LookupModule(LookupBase):
  def run(self, *_, **__): return ["own"]`,
      'filter_plugins/core.py': `import os\nos.environ["LEAK"] = "set"
class FilterModule:
  def filters(self): return {"shout": lambda text: text.upper()}`,
    };
    const own = async (): Promise<unknown> =>
      outputsOf(await both([{ import_role: { name: 'own' } }, ...tasks], { files, inputs: entriesOf({ word: 'hi' }) }));
    const expected = { seen: 'own own own own', left: 'HI hi set' };
    expect(await own()).toEqual(expected);
    expect(outputsOf(await both(tasks))).toEqual({ seen: 'pong stock stock d', left: 'no no no' });
    expect(await own()).toEqual(expected);
  });
});
