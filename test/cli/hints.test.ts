import { expect, test } from 'vitest';
import { withStateFlags } from '../../src/cli/hints.js';
import { error } from '../../src/diagnostics/diagnostic.js';
import { scratchProject } from '../support/project.js';

test.each([
  [{}, 'opera update', 'opera update'],
  [{ instancePath: 'my state' }, 'opera update', 'opera update --instance-path "my state"'],
  [
    { stateUrl: 'postgres://ci@db/o', deployment: 'a' },
    'opera plan',
    'opera plan --state-url postgres://ci@db/o --deployment a',
  ],
  [{ stateUrl: 'postgres://ci:secret@db/o' }, 'opera plan', 'opera plan --state-url URL'],
  [{ env: 'prod' }, 'opera plan --env test', 'opera plan --env test'],
  [{ env: 'prod' }, 'opera init', 'opera init'],
])('after %j, a hint of %s says %s', (flags, command, completed) => {
  expect(withStateFlags(error('unfinished', '', `Run '${command}'.`), flags).hint).toBe(`Run '${completed}'.`);
});

const ZONED = `
  topology_template:
    inputs:
      zone: { type: string, default: a }
      token: { type: string, default: first-token, metadata: { sensitive: true } }
    node_templates:
      app: { type: Recorded, properties: { zone: { get_input: zone }, label: { get_input: token } } }`;
const commandsIn = (text: string) => [...text.matchAll(/'opera ([^']*)'/g)].map(([, command]) => command!);

test('a hint repeats the template and inputs that a refused command did not store, less secrets', async () => {
  const project = scratchProject();
  project.service(ZONED);
  await project.ok('deploy service.yaml');
  const [plan] = commandsIn(await project.fails('deploy service.yaml --input zone=b --no-lenient'));
  expect(plan).toBe('plan service.yaml --input zone=b --no-lenient');
  expect(await project.ok(plan!)).toContain('1 to replace');
  expect(commandsIn(await project.fails('deploy --input token=second-token'))).toEqual([
    'plan --input token=VALUE',
    'update --input token=VALUE',
  ]);
});

test.each([
  [{}, 'update'],
  [{ 'opera.config.yaml': '{ template: service.yaml, inputs: [a.yaml] }' }, 'update --input zone=b'],
])('with the files %j, a failed update is finished by %s', async (files, advice) => {
  const project = scratchProject({ ...files, 'a.yaml': 'zone: a' });
  project.service(ZONED);
  await project.ok('deploy service.yaml');
  const mend = project.failAt('create:app_0');
  expect(commandsIn(await project.fails('update --input zone=b'))).toEqual([advice]);
  mend();
  await project.ok(advice);
  expect(project.attributes('app_0').zone).toBe('b');
});
