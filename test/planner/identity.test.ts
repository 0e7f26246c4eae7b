import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withRig } from './rig.js';
import { input, template } from './template.js';

test('moving a template changes no list of nodes, and a new one stands where it is declared', () =>
  withRig(async (rig) => {
    const front = `front: Plain, ${input("{ join: [{ get_nodes_of_type: Mutable }, ' '] }")}`;
    const write = (...names: string[]): void =>
      rig.write('service.yaml', template([...names.map((name) => `${name}: Mutable`), front]));
    write('z', 'a');
    await rig.deploy();
    write('a', 'z');
    expect(await rig.update()).toEqual({ changes: [], warnings: [] });
    expect(await rig.planned()).toBe('');
    write('first', 'a', 'z');
    await rig.update();
    expect(rig.performed.at(-1)!.inputs.peer).toBe('first_0 z_0 a_0');
  }));

test('a like-named type is another if it deletes otherwise', () =>
  withRig(async (rig) => {
    const use = (library: string, where: string): void => {
      const interfaces = `{ Standard: { operations: { delete: { implementation: op.yaml, inputs: { where: { value: ${where} } } } } } }`;
      const version = 'tosca_definitions_version: tosca_simple_yaml_1_3';
      rig.write(
        'lib.yaml',
        `${version}\nnode_types: { Bucket: { derived_from: tosca.nodes.Root, interfaces: ${interfaces} } }`,
      );
      rig.write(
        'service.yaml',
        `${version}
imports: [{ file: lib.yaml, namespace_prefix: ${library} }]
topology_template: { node_templates: { files: { type: "${library}:Bucket" } } }`,
      );
    };
    use('east', 'east');
    await rig.deploy();
    use('cloud', 'east');
    expect(await rig.plan()).toEqual({ changes: [], warnings: [] });
    use('west', 'west');
    expect(await rig.planned()).toBe('replace:files_0');
  }));

test('a node that moves to the inventory is kept, although nothing uses it', () =>
  withRig(async (rig) => {
    rig.write('service.yaml', template(['vm: Plain', 'app: Plain']));
    await rig.deploy();
    rig.write('service.yaml', template(['app: Plain']));
    rig.write('existing.yaml', template(['vm: Plain']));
    const { recorded } = await rig.update({ inventory: join(rig.folder, 'existing.yaml') });
    expect(recorded).toMatchObject([{ id: 'vm_0', fields: [{ path: 'role', after: { text: 'external' } }] }]);
    expect(await rig.plan()).toEqual({ changes: [], warnings: [] });
    await rig.undeploy();
    expect(rig.ran()).toBe('create:vm_0 create:app_0 delete:app_0');
  }));

test('state accept does not take another requirement for the one that is bound', () =>
  withRig(async (rig) => {
    const use = (name: string) =>
      rig.write('service.yaml', template(['db: Plain', `api: Plain, requirements: [${name}: db]`]));
    use('dependency');
    await rig.deploy();
    use('host');
    await rig.accept('api');
    expect((await rig.plan()).changes.find(({ id }) => id === 'api_0--db_0')!.fields).toContainEqual(
      expect.objectContaining({ path: 'requirement' }),
    );
  }));

test('a clean state is not started unwarned beside a namesake in another schema', () =>
  withRig(async (rig) => {
    Object.assign(rig.store, { namesakes: async () => ['team'] });
    rig.write('service.yaml', template(['db: Plain']));
    await rig.deploy({ cleanState: true });
    expect(rig.warnings).toEqual([expect.stringContaining('but there is one in team')]);
  }));
