import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { string } from '../../src/values/value.js';
import { input, needs, operation, props, template, urlOf } from '../planner/template.js';
import { refusalOf, rigWith } from './support.js';

test.each(['failed', 'timeout', 'stopped'] as const)(
  'what a create reported reaches delete, though it %s',
  async (kind) => {
    const rig = rigWith(`a: Plain, ${input(urlOf('SELF'), 'delete')}`);
    const result = { outputs: [['url', string('vm-17')]] as const, stdout: '', stderr: '', knownHosts: '' };
    vi.spyOn(rig, 'run').mockResolvedValueOnce({ ...result, failure: { kind, message: 'It never came up.' } });
    await refusalOf(rig.deploy());
    await rig.undeploy({ resume: true });
    expect(rig.performed).toMatchObject([{ operation: 'delete', inputs: { peer: 'vm-17' } }]);
  },
);

test('a retried teardown gets a folder as it is now', async () => {
  const rig = rigWith(
    `a: Plain, ${operation('delete', '{ implementation: { primary: op.yaml, dependencies: [role] } }')}`,
  );
  mkdirSync(join(rig.folder, 'role'));
  for (const name of ['kept', 'dropped']) rig.write(`role/${name}`, 'old');
  await rig.deploy();
  const mend = rig.breakOn('delete:a_0');
  await refusalOf(rig.undeploy());
  mend();
  rmSync(join(rig.folder, 'role/dropped'));
  for (const name of ['kept', 'added']) rig.write(`role/${name}`, 'new');
  const run = vi.spyOn(rig, 'run');
  await rig.undeploy({ resume: true });
  expect(run.mock.calls[0]![0].files.map(({ path, content }) => `${path}=${Buffer.from(content)}`)).toEqual([
    'op.yaml=first',
    'role/added=new',
    'role/kept=new',
  ]);
});

test.each([
  ['an input', input(urlOf('db'))],
  ['a property', props(`mode: ${urlOf('db')}`)],
])('%s that reads an attribute too early names the missing requirement', async (_, reads) => {
  const rig = rigWith(`app: Plain, ${reads}`, 'db: Plain', `late: Plain, ${reads}, ${needs('db')}`);
  await rig.deploy();
  expect(rig.warnings).toEqual([
    'Standard.create on app_0 reads url of db_0, which is not set yet, as app has no requirement on db',
  ]);
});

test('an attribute that a workflow has deleted since another node read it is read too early', async () => {
  const readers = ['first', 'second'].map((name) => `${name}: Full, ${input(urlOf('db'), 'start')}`);
  const rig = rigWith();
  const workflows = `  workflows:
    again:
      steps:
        one: { target: first, activities: [call_operation: Standard.start], on_success: [two] }
        two: { target: db, activities: [delegate: undeploy], on_success: [three] }
        three: { target: second, activities: [call_operation: Standard.start] }
`;
  rig.write('service.yaml', template(['db: Plain', ...readers]) + workflows);
  rig.behave = () => ({ url: 'set' });
  await rig.deploy();
  await rig.workflow('again');
  expect(rig.warnings).toEqual([
    expect.stringContaining('Standard.start on second_0 reads url of db_0, which is not set'),
  ]);
});

test('a value that passes through other nodes is read as it is by then', async () => {
  const relay = `relay: Plain, attributes: { url: ${urlOf('source')} }`;
  const rig = rigWith(
    `early: Plain, ${input(urlOf('relay'))}`,
    'source: Plain',
    relay,
    `late: Plain, ${input(urlOf('relay'))}, ${needs('source')}`,
  );
  rig.behave = ({ instance }) => (instance === 'source_0' ? { url: 'told' } : undefined);
  await rig.deploy();
  const peerOf = (id: string) => rig.performed.find(({ instance }) => instance === id)!.inputs.peer ?? null;
  expect([peerOf('early_0'), peerOf('late_0')]).toEqual([null, 'told']);
});

test('a value that cannot be computed fails each operation that reads it', async () => {
  const rig = rigWith(
    'source: Plain',
    `relay: Plain, attributes: { url: { token: [${urlOf('source')}, ':', 3] } }`,
    ...['a', 'b'].map((name) => `${name}: Plain, ${input(urlOf('relay'))}, ${needs('source')}`),
  );
  rig.behave = ({ instance }) => (instance === 'source_0' ? { url: 'told' } : undefined);
  const failures = await refusalOf(rig.deploy({ keepGoing: true }));
  expect(
    failures.filter(({ code }) => code === 'operation-failed').map(({ message }) => /\w_0/.exec(message)![0]),
  ).toEqual(['a_0', 'b_0']);
});
