import { describe, expect, test } from 'vitest';
import { deployed, rig, use, useRig } from './shared-rig.js';
import { hostedOn, needs, props } from './template.js';

useRig();

const MACHINES = ['old', 'new'].map((name) => `${name}: tosca.nodes.Compute, attributes: { public_address: ${name} }`);
const appOn = (machine: string) => [...MACHINES, `app: Plain, ${machine && hostedOn(machine)}`];
const calls = (pattern = /./) =>
  rig.performed
    .splice(0)
    .map(({ operation, instance, address }) => `${operation}:${instance}@${address}`)
    .filter((call) => pattern.test(call));

describe.each([{ exclude: ['app'] }, { onImmutable: 'warn' as const }])('while %j puts off a move', (steering) => {
  test('a guest stays on the old machine, and takes its own edits there', async () => {
    const plugin = (mode: string) => `plugin: Mutable, ${props(`mode: ${mode}`)}, ${hostedOn('app')}`;
    await deployed(...appOn('old'), plugin('a'));
    use(...appOn('new'), plugin('b'));
    await rig.update(steering);
    expect(calls(/^apply/)).toEqual(['apply:plugin_0@old']);
    await rig.update();
    expect(calls()).toEqual(['delete:plugin_0@old', 'delete:app_0@old', 'create:app_0@new', 'create:plugin_0@new']);
  });

  test('a new guest, and its own guest, are built on the old machine', async () => {
    await deployed(...appOn('old'));
    use(...appOn('new'), `plugin: Plain, ${hostedOn('app')}`, `theme: Plain, ${hostedOn('plugin')}`);
    await rig.update(steering);
    expect(calls()).toEqual(['create:plugin_0@old', 'create:theme_0@old']);
    expect(await rig.planned(steering)).toBe('');
    await rig.update();
    expect(calls(/theme/)).toEqual(['delete:theme_0@old', 'create:theme_0@new']);
  });

  test('a binding is undone where it was made', async () => {
    const front = `front: Plain, ${needs('app', 'Everything')}`;
    await deployed(...appOn('old'), front);
    use(...appOn('new'), front);
    expect((await rig.update(steering)).recorded ?? []).toEqual([]);
    await rig.update();
    expect(calls(/^(add|remove)_source/)).toEqual([
      'remove_source:front_0--app_0@old',
      'add_source:front_0--app_0@new',
    ]);
  });

  test.each([
    ['TARGET', 'new', 'old'],
    ['TARGET', '', 'old'],
    ['SOURCE', 'new', 'new'],
    ['ORCHESTRATOR', '', 'localhost'],
  ])(
    "a new binding's operation on %s, of a target that is to move to '%s', runs on %s",
    async (end, machine, address) => {
      const operations = `{ add_source: { implementation: { primary: op.yaml, operation_host: ${end} } } }`;
      const binding = `{ node: app, relationship: { type: DependsOn, interfaces: { Configure: ${operations} } } }`;
      await deployed(...appOn('old'));
      use(...appOn(machine), `front: Plain, requirements: [host: new, dependency: ${binding}]`);
      await rig.update(steering);
      expect(calls(/^add_source/)).toEqual([`add_source:front_0--app_0@${address}`]);
    },
  );
});
