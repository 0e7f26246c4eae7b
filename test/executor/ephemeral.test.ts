import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../src/commands/run.js';
import { update } from '../../src/commands/update.js';
import type { Rig } from '../planner/rig.js';
import { input, needs, props, template } from '../planner/template.js';
import { refusalOf, rigWith } from './support.js';

const EPHEMERAL = 'type: string, metadata: { opera.ephemeral: true }';
const nodes = (server: string) => [
  `db: Plain, ${props(`mode: { concat: [{ get_input: token }, "@${server}"] }`)}`,
  `app: Plain, ${needs('db')}, ${props('mode: { get_property: [db, mode] }')}`,
];
const given = (token: string) => ({ inputTexts: { token } });
const modes = (rig: Rig) => rig.performed.splice(0).map(({ inputs }) => inputs.mode);
const stored = (rig: Rig) =>
  [...rig.store.documents.values(), ...[...rig.store.blobs.values()].map((blob) => Buffer.from(blob))].join();

function declare(rig: Rig, declaration: string, templates = nodes('one')): Rig {
  rig.write('service.yaml', `${template(templates)}  inputs:\n    token: { ${declaration} }\n`);
  return rig;
}

test('each run gets its own value, through functions and properties, and none is stored or compared', async () => {
  const rig = declare(rigWith(), EPHEMERAL);
  rig.behave = ({ inputs }) => ({ note: `saw ${inputs.mode}` });
  await rig.deploy({ env: { OPERA_INPUT_token: 'monday' } });
  expect(modes(rig)).toEqual(['monday@one', 'monday@one']);
  expect([await rig.planned(), await rig.planned(given('tuesday'))]).toEqual(['', '']);
  await rig.update();

  await runOperation({ ...rig.common, node: 'app', operation: 'Standard.create', ...given('tuesday') });
  expect(modes(rig)).toEqual(['tuesday@one']);
  expect(await refusalOf(rig.undeploy())).toMatchObject([{ code: 'missing-input' }]);
  expect(await refusalOf(rig.undeploy({ inputTexts: { tokn: 'x' } }))).toMatchObject([{ code: 'unknown-input' }]);
  expect(stored(rig)).not.toMatch(/monday|tuesday/);
  await rig.undeploy(given('friday'));
  expect(modes(rig)).toEqual(['friday@one', 'friday@one']);
});

test('an edit to the text around it is a change, which a saved plan makes with a fresh value', async () => {
  const rig = declare(rigWith(), EPHEMERAL);
  await rig.deploy(given('monday'));
  modes(rig);
  const planFile = join(declare(rig, EPHEMERAL, nodes('two')).folder, 'next.plan');
  await rig.plan({ out: planFile, ...given('tuesday') });
  expect(readFileSync(planFile, 'utf8')).not.toContain('tuesday');
  await update({ ...rig.common, planFile, ...given('friday') });
  expect(modes(rig)).toEqual(['friday@one', 'friday@one', 'friday@two', 'friday@two']);
});

test('marking a deployed input is no change, and takes it out of the state', async () => {
  const rig = declare(rigWith(), 'type: string');
  await rig.deploy(given('monday'));
  rig.ran();
  declare(rig, EPHEMERAL, nodes('two'));
  expect(await rig.planned()).toContain('replace:db_0');
  declare(rig, EPHEMERAL);
  expect(await rig.planned()).toBe('');
  await rig.update();
  expect(rig.ran()).toBe('');
  expect(stored(rig)).not.toContain('monday');
});

test('it is read by its type and checked, and a part of it can be picked', async () => {
  const declaration = 'type: map, entry_schema: integer, metadata: { opera.ephemeral: true }';
  const rig = declare(rigWith(), declaration, [`a: Plain, ${input('{ get_input: [token, pin] }', 'delete')}`]);
  await rig.deploy();
  const [problem] = await refusalOf(rig.undeploy(given('{ pin: hunter2 }')));
  expect(problem!.message).toMatch(/^(?!.*hunter2).*integer/);
  await rig.undeploy(given('{ pin: 1234 }'));
  expect(rig.performed.at(-1)).toMatchObject({ operation: 'delete', inputs: { peer: 1234 } });
});

test('one with a default need not be given', async () => {
  const rig = declare(rigWith(), `${EPHEMERAL}, default: guest`);
  await rig.deploy();
  expect(modes(rig)).toEqual(['guest@one', 'guest@one']);
});

test('a teardown gets it through a property of a node that has been deleted already', async () => {
  const reader = `app: Plain, ${props('mode: { get_property: [db, mode] }')}`;
  const rig = declare(rigWith(), EPHEMERAL, [
    reader,
    `db: Plain, ${needs('app')}, ${props('mode: { get_input: token }')}`,
  ]);
  await rig.deploy(given('monday'));
  modes(rig);
  await rig.undeploy(given('friday'));
  expect(modes(rig)).toEqual(['friday', 'friday']);
});

test('a workflow step that follows the edits of a resumed deploy gets its value', async () => {
  const rig = rigWith();
  const write = (other: string, metadata = '') => {
    declare(rig, EPHEMERAL, [nodes('one')[0]!, `${other}: Plain, metadata: { ${metadata} }`]);
    const steps = `{ first: { target: ${other}, activities: [delegate: deploy], on_success: [up] }, up: { target: db, activities: [delegate: deploy, call_operation: { operation: Manage.apply, inputs: { mode: { get_input: token } } }] } }`;
    rig.write('service.yaml', `${readFileSync(rig.template, 'utf8')}  workflows: { deploy: { steps: ${steps} } }\n`);
  };
  write('old');
  const mend = rig.breakOn('apply:db_0');
  await refusalOf(rig.deploy(given('monday')));
  mend();
  rig.ran();
  write('new', 'opera.renamed_from: old');
  await rig.update(given('tuesday'));
  expect(modes(rig)).toEqual(['tuesday']);
});
