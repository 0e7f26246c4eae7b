import { expect, test } from 'vitest';
import { failing, rig, useRig } from './shared-rig.js';
import { props, template } from './template.js';

useRig();

const INPUTS = 'inputs: { token: { type: string, metadata: { sensitive: true } }, port: { type: integer } }';
const declare = (...nodes: string[]) =>
  rig.write('service.yaml', template(nodes).replace('topology_template:', `topology_template:\n  ${INPUTS}`));
const node = (name: string, more = '') =>
  `${name}: Plain, ${props("port: { get_input: port }, mode: { concat: ['Bearer ', { get_input: token }] }")}${more}`;
const deletes = () =>
  rig.performed
    .filter(({ operation }) => operation === 'delete')
    .map(({ instance, inputs }) => [instance, inputs.mode, inputs.port]);
const rotate = (token: string) => rig.accept([], { names: undefined, secrets: true, inputs: { token } });

test.each([
  ['an old generation', [node('app', ', metadata: { opera.create_before_destroy: true }')], undefined, ['app_0@1']],
  ['a node that has left the template', [node('app')], ['other: Plain'], ['app_0']],
  [
    'the rest of a rollout',
    [node('app', ', instance_count: 2, metadata: { opera.batch: 1 }')],
    undefined,
    ['app_0', 'app_1'],
  ],
])('a new secret, and nothing else, reaches the teardown of %s', async (_, nodes, later, stuck) => {
  declare(...nodes);
  await rig.deploy({ inputs: { token: 'first-token', port: 1 } });
  declare(...(later ?? nodes));
  await failing(`delete:${stuck[0]}`, () => rig.update({ inputs: { port: 2 } }));
  await rotate('second-token');
  await rig.update();
  expect(deletes()).toEqual(stuck.map((id) => [id, 'Bearer second-token', 1]));
  expect(await rig.planned()).toBe('');
});

test('an input that is as it was is refused', async () => {
  declare(node('app'));
  await rig.deploy({ inputs: { token: 'first-token', port: 1 } });
  await expect(rotate('first-token')).rejects.toThrow('No instance holds an earlier value');
});
