import { expect, test } from 'vitest';
import type { PlanOptions } from '../../src/commands/plan.js';
import { toPlain } from '../../src/values/plain.js';
import { deployedRig } from '../executor/support.js';
import { withRig, type Rig } from './rig.js';
import { operation, props, template, urlOf } from './template.js';

async function recorded(rig: Rig, options?: PlanOptions): Promise<string[]> {
  const report = await rig.plan(options);
  return (report.recorded ?? []).flatMap(({ id, fields }) =>
    fields.map(({ path, before, after }) => {
      const [old, now] = [before, after].map((value) => (value ? JSON.stringify(toPlain(value)) : 'unset'));
      return `${id} ${path}: ${old} -> ${now}`;
    }),
  );
}

const db = (rest = ''): string => template([`db: Plain, ${rest}`]);
const output = (value: string): string => `${db()}  outputs: { where: { value: ${value} } }\n`;
const flow = (activities: string): string =>
  `${db()}  workflows: { check: { steps: { one: { target: db, activities: [${activities}] } } } }\n`;
const DELETE = 'db_0 interfaces.Standard.operations.delete';

test.each([
  ['protection', db('metadata: { opera.protect: true }'), db(), 'db_0 metadata["opera.protect"]: "true" -> unset'],
  [
    'a password',
    db(),
    db('metadata: { ansible_password: x }'),
    'db_0 metadata.ansible_password: unset -> "(sensitive)"',
  ],
  ['an attribute', db('attributes: { note: a }'), db('attributes: { note: b }'), 'db_0 attributes.note: "a" -> "b"'],
  ['an input', db(), db(operation('delete', '{ inputs: { hard: true } }')), `${DELETE}.inputs.hard: unset -> true`],
  [
    'a playbook',
    db(),
    db(operation('delete', 'other.yaml')),
    `${DELETE}.primary: "op.yaml (a7937b64)" -> "other.yaml (16367aac)"`,
  ],
  [
    'a timeout',
    db(),
    db(operation('create', '{ implementation: { primary: op.yaml, timeout: 9 } }')),
    'db_0 interfaces.Standard.operations.create.timeout: unset -> 9',
  ],
  ['an output', output('a'), output(urlOf('db')), 'topology outputs.where: "a" -> "get_attribute(db_0, url)"'],
  [
    'a workflow',
    flow('call_operation: Manage.read'),
    flow('call_operation: Manage.apply'),
    'topology workflows.check.steps.one.targets.db_0.activities[0].call_operation: "Manage.read" -> "Manage.apply"',
  ],
])('an edit to %s is listed until an update records it, with no operation', (_, before, after, expected) =>
  withRig(async (rig) => {
    rig.write('other.yaml', 'second');
    rig.write('service.yaml', before);
    expect(await recorded(rig)).toEqual([]);
    await rig.deploy();
    rig.ran();
    rig.write('service.yaml', after);
    expect([await rig.planned(), ...(await recorded(rig))]).toEqual(['', expected]);
    await rig.update();
    expect(rig.ran()).toBe('');
    expect(await rig.plan()).toEqual({ changes: [], warnings: [] });
  }),
);

test('a node whose change stays pending records only its protection', () =>
  withRig(async (rig) => {
    rig.write('service.yaml', db('metadata: { opera.protect: true }'));
    await rig.deploy();
    rig.write('service.yaml', db(`${props('port: 81')}, attributes: { note: b }`));
    expect(await recorded(rig, { onImmutable: 'ignore' })).toEqual(['db_0 metadata["opera.protect"]: "true" -> unset']);
  }));

test('a likely rename is suggested, and a rename edits nothing that names the node', () =>
  withRig(async (rig) => {
    const named = (name: string, rest: string): string =>
      `${template([`${name}: Plain, ${rest}`])}  outputs: { where: { value: ${urlOf(name)} } }\n`;
    rig.write('service.yaml', named('db', props('port: 81')));
    await rig.deploy();
    rig.write('service.yaml', named('store', props('port: 82')));
    expect((await rig.plan()).warnings).toEqual([]);
    rig.write('service.yaml', named('store', props('port: 81')));
    expect((await rig.plan()).warnings).toMatchObject([
      { code: 'likely-rename', hint: expect.stringContaining("give store the metadata 'opera.renamed_from: db'") },
    ]);
    rig.write('service.yaml', named('store', `${props('port: 81')}, metadata: { opera.renamed_from: db }`));
    expect([await rig.planned(), ...(await recorded(rig))]).toEqual(['rename:store_0']);
  }));

test('another choice of Jinja in inputs is recorded', async () => {
  const rig = await deployedRig('db: Plain');
  expect((await rig.plan({ inputsJinja: false })).recorded).toBeUndefined();
  expect((await rig.plan({ inputsJinja: true })).recorded).toMatchObject([
    { id: 'topology', fields: [{ path: 'inputs_jinja', before: { text: 'off' }, after: { text: 'on' } }] },
  ]);
});
