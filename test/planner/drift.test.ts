import { describe, expect, test } from 'vitest';
import { deployed, failing, rig, use, useRig } from './shared-rig.js';
import { input, operation, props } from './template.js';

useRig();

describe('drift', () => {
  async function refreshed(world: object) {
    rig.behave = ({ operation, inputs }) => {
      const changes = (inputs.opera_changes ?? []) as { path: string; after: unknown }[];
      for (const { path, after } of changes) world = { ...world, [path.split('.')[1]!]: after };
      return operation === 'read' ? { ...world } : {};
    };
    const { changes } = await rig.refresh();
    rig.ran();
    return changes.flatMap(({ fields }) => fields.map(({ path }) => path));
  }

  test('is restored in place each time, and accepted only if it is read back unrestored', async () => {
    await deployed(`a: Mutable, ${props('mode: x')}`);
    expect(await refreshed({ mode: 'y' })).toEqual(['attributes.mode']);
    await rig.update();
    expect(rig.performed[0]!.inputs.opera_changes).toEqual([{ path: 'properties.mode', before: 'y', after: 'x' }]);
    expect([await rig.planned(), rig.attribute('a_0', 'mode')]).toEqual(['', 'x']);
    await refreshed({ mode: 'y' });
    expect(await rig.planned()).toBe('update:a_0');
    rig.behave = ({ operation }) => (operation === 'read' ? { mode: 'y', note: 'unrelated' } : {});
    await rig.update();
    expect([rig.attribute('a_0', 'mode'), rig.attribute('a_0', 'note')]).toEqual(['y', null]);
    expect([await rig.planned(), rig.warnings]).toEqual([
      '',
      ['mode of a_0 still differs after it was restored, so its value is accepted'],
    ]);
  });

  test('is restored without replacing a node that reads it, even after a failure', async () => {
    await deployed(`a: Mutable, ${props('mode: x')}`, `b: Plain, ${input('{ get_attribute: [a, mode] }')}`);
    await refreshed({ mode: 'y' });
    expect(await rig.planned()).toBe('update:a_0');
    await failing('apply:a_0', () => rig.update());
    await rig.update();
    expect([rig.ran(), await rig.planned()]).toEqual(['apply:a_0 read:a_0', '']);
  });

  test.each([
    ['[a, b]', ['a', 'b', 'other']],
    ['[a, b, c]', ['a', 'b', 'c', 'other']],
  ])('in the set %s brings back the lost member, and keeps what others added', async (zones, after) => {
    await deployed(`a: Mutable, ${props('zones: [a, b]')}`);
    await refreshed({ zones: ['a', 'other'] });
    use(`a: Mutable, ${props(`zones: ${zones}`)}`);
    await rig.update();
    expect(rig.performed[0]!.inputs.opera_changes).toContainEqual({
      path: 'properties.zones',
      before: ['a', 'other'],
      after,
    });
    expect([rig.attribute('a_0', 'zones'), await rig.planned()]).toEqual([after, '']);
  });

  test('is restored by the update that restarts a half-stopped node', async () => {
    await deployed(`a: Mutable, ${props('mode: x')}, ${operation('stop', 'op.yaml')}`);
    await refreshed({ mode: 'y' });
    await failing('stop:a_0', () => rig.undeploy());
    await rig.update();
    expect([rig.ran(), await rig.planned()]).toEqual(['apply:a_0 read:a_0', '']);
  });

  test('is not a field that was filled in on a member of a set', async () => {
    await deployed(`a: Mutable, ${props('mounts: [{ device: a, label: x }]')}`);
    await refreshed({ mounts: [{ device: 'b' }, { device: 'a', label: 'x', serial: 's' }] });
    expect(await rig.planned()).toBe('');
    await refreshed({ mounts: [{ device: 'a', label: 'y', serial: 's' }] });
    expect(await rig.planned()).toBe('update:a_0');
  });

  test('is not a computed field that is no longer declared', async () => {
    await deployed(`a: Mutable, ${props('disk: { device: a, serial: s }')}`);
    use(`a: Mutable, ${props('disk: { device: a }')}`);
    await refreshed({ disk: { device: 'a', serial: 't' } });
    expect(await rig.planned()).toBe('');
  });

  test('is measured from a drifted value once that has been declared', async () => {
    await deployed(`a: Mutable, ${props('mode: x')}`);
    await refreshed({ mode: 'y' });
    use(`a: Mutable, ${props('mode: y')}`);
    await rig.update();
    await refreshed({ mode: 'x' });
    await rig.update();
    expect([rig.ran(), rig.attribute('a_0', 'mode')]).toEqual(['apply:a_0 read:a_0', 'y']);
  });

  test('is only what the template assigns', async () => {
    await deployed(`a: Mutable, ${props('zones: [a], tags: { a: x }, disks: [{ device: a }]')}`);
    const world = {
      port: 1,
      zones: ['b', 'a'],
      tags: { a: 'x', b: 'y' },
      disks: [{ device: 'a', cache: 'all' }, { device: 'b' }],
    };
    expect(await refreshed(world)).toEqual([
      'attributes.port',
      'attributes.zones[0]',
      'attributes.tags.b',
      'attributes.disks[0].cache',
      'attributes.disks[1]',
    ]);
    expect(await rig.plan()).toEqual({ changes: [], warnings: [] });
    await refreshed({ ...world, zones: ['b'] });
    expect(await rig.planned()).toBe('update:a_0');
  });

  test('never destroys, and declaring the drifted value ends it', async () => {
    await deployed(`a: Mutable, ${props('port: 1')}`);
    await refreshed({ port: 2 });
    expect(await rig.plan()).toMatchObject({
      changes: [],
      warnings: [{ hint: "To restore it, run 'opera update --replace a_0'." }],
    });
    use(`a: Mutable, ${props('port: 2')}`);
    expect(await rig.plan()).toEqual({ changes: [], warnings: [] });
  });
});
