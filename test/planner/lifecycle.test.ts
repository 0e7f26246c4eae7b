import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { planDocument } from '../../src/cli/render/plan-document.js';
import { toPlain } from '../../src/values/plain.js';
import { Rig } from './rig.js';
import { hostedOn, input, needs, operation, props, template, urlOf } from './template.js';

let rig: Rig;
beforeEach(() => void (rig = new Rig()));
afterEach(() => rig.remove());

const use = (...nodes: string[]) => rig.write('service.yaml', template(nodes));

async function deployed(...nodes: string[]) {
  use(...nodes);
  await rig.deploy();
  rig.ran();
}

async function failing(step: string, run: () => Promise<unknown>) {
  const mend = rig.breakOn(step);
  await expect(run()).rejects.toThrow('told to fail');
  mend();
  return rig.ran();
}

describe('order', () => {
  test("is xOpera's, with the add and remove operations", async () => {
    use(`app: Full, ${needs('db', 'Everything')}`, 'db: Full');
    await rig.deploy();
    expect(rig.ran().replaceAll(':app_0--db_0', '')).toBe(
      'create:db_0 pre_configure_target configure:db_0 post_configure_target start:db_0 ' +
        'create:app_0 pre_configure_source configure:app_0 post_configure_source start:app_0 add_target add_source',
    );
    await rig.undeploy();
    expect(rig.ran().replaceAll(':app_0--db_0', '')).toBe(
      'remove_target remove_source stop:app_0 delete:app_0 stop:db_0 delete:db_0',
    );
  });

  test('takes the first node in declaration order that is ready, whatever it reads', async () => {
    use(`a: Plain, ${needs('c')}`, `b: Plain, ${input(urlOf('d'))}`, 'c: Plain', 'd: Plain');
    await rig.deploy();
    expect(rig.ran()).toBe('create:b_0 create:c_0 create:a_0 create:d_0');
    await rig.undeploy();
    expect(rig.ran()).toBe('delete:a_0 delete:b_0 delete:c_0 delete:d_0');
  });

  test('workers run at once, and after a failure finish their operation and start no other', async () => {
    use('a: Full', 'b: Full', 'c: Full');
    const waiting: (() => void)[] = [];
    rig.behave = async ({ instance }) => {
      await new Promise<void>((resolve) => waiting.push(resolve) === 2 && waiting.forEach((release) => release()));
      if (instance === 'a_0') throw new Error('told to fail');
      await new Promise((resolve) => setImmediate(resolve));
      return { url: 'kept' };
    };
    await expect(rig.deploy({ workers: 2 })).rejects.toThrow('a_0');
    expect(rig.ran()).toBe('create:b_0');
    expect([rig.attribute('a_0', 'state'), rig.attribute('b_0', 'url'), rig.file('c_0')]).toEqual([
      'error',
      'kept',
      undefined,
    ]);
  });
});

describe('after a failure', () => {
  test('mending configure does not repeat create', async () => {
    use('a: Full');
    await failing('configure:a_0', () => rig.deploy());
    rig.write('mended.yaml', 'mended');
    use(`a: Full, ${operation('configure', 'mended.yaml')}`);
    await rig.deploy({ resume: true });
    expect(rig.performed.map(({ operation, playbook }) => `${operation} ${playbook}`)).toEqual([
      'configure mended',
      'start first',
    ]);
  });

  test('a part-built node whose property changed is deleted, not stopped, and built again', async () => {
    use('a: Full');
    await failing('configure:a_0', () => rig.deploy());
    use(`a: Full, ${props('mode: x')}`);
    await rig.deploy({ resume: true });
    expect(rig.ran()).toBe('delete:a_0 create:a_0 configure:a_0 start:a_0');
  });

  test('a resume finishes the update that was cut short, and leaves later edits pending', async () => {
    await deployed('a: Mutable', 'b: Mutable', 'c: Mutable');
    const changed = (name: string) => `${name}: Mutable, ${props('mode: x')}`;
    use(changed('a'), changed('b'), 'c: Mutable');
    await failing('apply:a_0', () => rig.update());
    use(changed('a'), changed('b'), changed('c'), 'd: Plain');
    await rig.deploy({ resume: true });
    expect(rig.ran()).toBe('apply:a_0 apply:b_0 create:d_0');
    expect(rig.warnings).toEqual(['Changes to c_0 stay pending']);
  });

  test('a resume replaces what the interrupted run meant to, and nothing that it held back', async () => {
    await deployed('a: Mutable', 'b: Full');
    use(`a: Mutable, ${props('mode: x, port: 1')}`, 'b: Full');
    await failing('apply:a_0', () => rig.update({ onImmutable: 'ignore' }));
    await rig.deploy({ resume: true });
    expect([rig.ran(), rig.warnings]).toEqual([
      'apply:a_0',
      ['The change to port would replace a_0, and stays pending'],
    ]);

    use(`a: Mutable, ${props('mode: x, port: 1')}`, `b: Full, ${props('port: 1')}`);
    await failing('delete:a_0', () => rig.update());
    await rig.deploy({ resume: true });
    expect([rig.attribute('a_0', 'port'), rig.attribute('b_0', 'port'), await rig.planned()]).toEqual([1, 1, '']);
  });

  test('half an update is finished even if the edit is taken back', async () => {
    await deployed('a: Mutable');
    use(`a: Mutable, ${props('mode: x')}`);
    await failing('apply:a_0', () => rig.update());
    use('a: Mutable');
    await rig.update();
    expect(rig.ran()).toBe('apply:a_0');
  });

  test('a forced replacement is finished by a plain update', async () => {
    await deployed('a: Full');
    await failing('stop:a_0', () => rig.update({ replace: ['a'] }));
    await rig.update();
    expect(rig.ran()).toBe('stop:a_0 delete:a_0 create:a_0 configure:a_0 start:a_0');
  });

  test('an update turns an interrupted undeploy back, and destroys nothing more', async () => {
    await deployed(`a: Full, ${needs('b', 'Bound')}`, 'b: Full');
    await failing('stop:b_0', () => rig.undeploy());
    await rig.update();
    expect(rig.ran()).toBe('start:b_0 create:a_0 configure:a_0 start:a_0 add_target:a_0--b_0');
    await failing('delete:a_0', () => rig.undeploy());
    await rig.update();
    expect(rig.ran()).toBe('create:a_0 configure:a_0 start:a_0 add_target:a_0--b_0');
  });

  test('an undeploy deletes what was begun and skips the rest', async () => {
    use('a: Full', `b: Full, ${needs('a', 'Everything')}`, `c: Full, ${needs('b', 'Everything')}`);
    await failing('create:b_0', () => rig.deploy());
    await rig.undeploy({ resume: true });
    expect(rig.ran()).toBe('remove_target:b_0--a_0 remove_source:b_0--a_0 delete:b_0 stop:a_0 delete:a_0');
  });
});

describe('values', () => {
  test('a teardown gets the values that the instance was built with', async () => {
    rig.behave = ({ operation, inputs }) => (operation === 'create' ? { url: `port-${inputs.port}` } : {});
    const reader = `b: Plain, ${needs('a')}, interfaces: { Standard: { inputs: { peer: ${urlOf('a')} } } }`;
    await deployed('a: Plain', reader);
    use(`a: Plain, ${props('port: 1')}`, reader);
    await rig.update();
    expect(rig.performed.map(({ operation, inputs }) => `${operation} ${inputs.peer ?? inputs.port}`)).toEqual([
      'delete 80',
      'create 1',
      'delete port-80',
      'create port-1',
    ]);
  });

  test('a teardown still gets the attribute of a node that went first', async () => {
    rig.behave = ({ operation }) => (operation === 'create' ? { url: 'here' } : {});
    await deployed('a: Plain', `b: Plain, ${input(urlOf('a'), 'delete')}`);
    await rig.undeploy();
    expect(rig.performed.map(({ instance, inputs }) => [instance, inputs.peer])).toEqual([
      ['a_0', undefined],
      ['b_0', 'here'],
    ]);
  });

  test('a property keeps the value that it was applied with, when what it reads moves without a change', async () => {
    const reader = `b: Plain, ${needs('a')}, ${props('mode: { get_attribute: [a, note] }')}`;
    await deployed('a: Mutable, attributes: { note: first }', reader);
    const file = rig.file('b_0');
    use('a: Mutable, attributes: { note: second }', reader);
    await rig.update();
    rig.behave = ({ operation, instance }) => (`${operation}:${instance}` === 'read:a_0' ? { note: 'third' } : {});
    await rig.refresh();
    use(`a: Mutable, attributes: { note: second }, ${props('mode: x')}`, reader);
    await rig.update();
    expect([rig.ran(), rig.file('b_0')]).toEqual(['read:a_0 read:b_0 apply:a_0', file]);
    await rig.undeploy();
    expect(rig.performed[0]).toMatchObject({ instance: 'b_0', inputs: { mode: 'first' } });
  });

  test('an update is told to change back what a failed one may have changed', async () => {
    await deployed(`a: Mutable, ${props('mode: a, tags: { x: a }')}`);
    use(`a: Mutable, ${props('mode: b, tags: { x: b }')}`);
    await failing('apply:a_0', () => rig.update());
    use(`a: Mutable, ${props('mode: a, tags: { x: c }')}`);
    await failing('apply:a_0', () => rig.update());
    await rig.update();
    expect(rig.performed[0]!.inputs.opera_changes).toEqual([
      { path: 'properties.mode', before: 'b', after: 'a' },
      { path: 'properties.tags.x', before: 'a', after: 'c' },
    ]);
    use(`a: Mutable, ${props('mode: a, tags: { x: d }')}`);
    expect((await rig.plan()).changes[0]!.fields).toHaveLength(1);
  });

  test('a type is the same under any prefix and beside any namesake, but is not that namesake', async () => {
    rig.write('one.yaml', template([]).replace(/topology_template[^]*/, ''));
    rig.write('two.yaml', `${template([]).replace(/topology_template[^]*/, '')}description: another library`);
    const importing = (type: string, ...prefixes: string[]) => {
      const imports = prefixes.map((prefix, at) => `{ file: ${at ? 'two' : 'one'}.yaml, namespace_prefix: ${prefix} }`);
      const topology = `topology_template: { node_templates: { a: { type: "${type}" } } }`;
      rig.write('service.yaml', `tosca_definitions_version: tosca_simple_yaml_1_3\nimports: [${imports}]\n${topology}`);
      return rig.planned();
    };
    await importing('x:Mutable', 'x');
    await rig.deploy();
    expect(await importing('x:Mutable', 'x', 'y')).toBe('');
    expect(await importing('lib:Mutable', 'lib', 'y')).toBe('');
    expect(await importing('y:Mutable', 'x', 'y')).toBe('replace:a_0');
  });

  test('a rename warns if the operations are told the name', async () => {
    const named = input('{ get_attribute: [SELF, tosca_name] }', 'delete');
    await deployed(`a: Plain, ${named}`, 'b: Plain');
    use(`y: Plain, ${named}, metadata: { opera.renamed_from: a }`, 'z: Plain, metadata: { opera.renamed_from: b }');
    await rig.update();
    expect([rig.ran(), rig.warnings]).toEqual(['', [expect.stringMatching(/^y_0 reads its own tosca_name.* as a_0$/)]]);
  });

  test('an update gets the changed leaves, and a reported copy follows it', async () => {
    rig.behave = ({ operation }) => (operation === 'create' ? { disk: { device: 'a', label: 'x', serial: 's1' } } : {});
    await deployed(`a: Mutable, ${props('disk: { device: a, label: x }')}`);
    use(`a: Mutable, ${props('disk: { device: a, label: y }')}`);
    await rig.update();
    expect(rig.performed[0]!.inputs.opera_changes).toEqual([
      { path: 'properties.disk.label', before: 'x', after: 'y' },
    ]);
    expect(rig.attribute('a_0', 'disk')).toEqual({ device: 'a', label: 'y', serial: 's1' });
  });

  test('a reported set follows an update member by member, whatever its order', async () => {
    rig.behave = ({ operation }) => (operation === 'create' ? { zones: ['other', 'b', 'a'] } : {});
    await deployed(`a: Mutable, ${props('zones: [a, b]')}`);
    use(`a: Mutable, ${props('zones: [c, b]')}`);
    await rig.update();
    expect(rig.attribute('a_0', 'zones')).toEqual(['c', 'b', 'other']);
    use(`a: Mutable, ${props('zones: [b, other]')}`);
    await rig.update();
    expect([rig.ran(), rig.attribute('a_0', 'zones')]).toEqual(['apply:a_0 apply:a_0', ['b', 'other']]);
  });

  test('declaring a list item that was reported with more fields is no change', async () => {
    const found = [
      { device: 'a', serial: 's' },
      { device: 'b', serial: 't' },
    ];
    rig.behave = () => ({ disks: found, mounts: found });
    await deployed('a: Plain');
    use(`a: Plain, ${props('disks: [{ device: a }], mounts: [{ device: b }]')}`);
    expect(await rig.planned()).toBe('');
    use(`a: Plain, ${props('mounts: [{ device: c }]')}`);
    expect(await rig.planned()).toBe('replace:a_0');
  });

  test('a replacement that is held and only might be needed gets its warning', async () => {
    await deployed('a: Mutable', `b: Plain, ${input(urlOf('a'))}`);
    use(`a: Mutable, ${props('mode: x')}`, `b: Plain, ${input(urlOf('a'))}`);
    await rig.update({ onImmutable: 'warn' });
    expect(rig.warnings).toEqual([
      'If input peer of create turns out to differ, that would replace b_0, and stays pending',
    ]);
  });

  test('a plan shows unknown values, and masks a secret but not its siblings', async () => {
    await deployed(`a: Plain, ${props('disk: { device: a, key: old-secret }')}`, `b: Mutable, ${input(urlOf('a'))}`);
    use(`a: Plain, ${props('disk: { device: b, key: new-secret }')}`, `b: Mutable, ${input(urlOf('a'))}`);
    expect(toPlain(planDocument(await rig.plan()))).toMatchObject({
      changes: [
        {
          fields: [
            { path: 'properties.disk.device', before: 'a', after: 'b', forces_replacement: true },
            { path: 'properties.disk.key', before: '(sensitive)', after: '(sensitive)', sensitive: true },
          ],
        },
        { id: 'b_0', conditional: true, fields: [{ after: '(known after apply)', after_unknown: true }] },
      ],
    });
  });
});

describe('refusals', () => {
  const PROTECTED = 'metadata: { opera.protect: true }';

  test('a mark protects from a replacement that only reaches the node, until an update has removed it', async () => {
    await deployed('a: Plain', `b: Plain, ${needs('a')}, ${PROTECTED}`);
    use(`a: Plain, ${props('port: 1')}`, `b: Plain, ${needs('a')}`);
    await expect(rig.update()).rejects.toThrow('b_0 is protected');
    use('a: Plain', `b: Plain, ${needs('a')}`);
    await rig.update();
    await rig.undeploy();
    expect(rig.ran()).toBe('delete:b_0 delete:a_0');
  });

  test('a mark is recorded although a change to its node stays pending', async () => {
    await deployed('a: Plain', 'b: Plain');
    use(`a: Plain, ${props('port: 1')}, ${PROTECTED}`, 'b: Plain');
    await rig.update({ onImmutable: 'ignore' });
    use('b: Plain');
    await expect(rig.update()).rejects.toThrow('a_0 is protected');
  });

  test('an unknown target, and a forced replacement under --on-immutable error, run nothing', async () => {
    await deployed('cache: Plain');
    use(`cache: Plain, ${props('port: 1')}`, 'b: Plain');
    await expect(rig.update({ targets: ['cahce'] })).rejects.toMatchObject({
      diagnostics: [{ hint: "Did you mean 'cache'?" }],
    });
    await expect(rig.update({ onImmutable: 'error' })).rejects.toThrow('Changing port would replace cache_0');
    expect(rig.ran()).toBe('');
  });
});

describe('a substituted node', () => {
  const writeInner = (inputs: string, type: string, mode: string) =>
    rig.write(
      'inner.yaml',
      `tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  inputs: { ${inputs} }
  substitution_mappings: { node_type: Plain }
  node_templates: { i: { type: ${type}, ${props(`mode: ${mode}`)} } }`,
    );
  const substituted = (more: string, ...others: string[]) => {
    const nodes = [`s: Plain, directives: [substitute], ${more}`, ...others];
    rig.write('service.yaml', `${template(nodes)}imports: [inner.yaml]`);
  };
  beforeEach(() => writeInner('mode: { type: string }', 'Plain', '{ get_input: mode }'));

  test('passes on the changes to a property that reads an attribute', async () => {
    rig.behave = ({ inputs }) => ({ url: `port-${inputs.port}` });
    const reading = (suffix: string) => `${needs('x')}, ${props(`mode: { concat: [${urlOf('x')}, ${suffix}] }`)}`;
    substituted(reading('/a'), 'x: Plain');
    await rig.deploy();
    substituted(reading('/b'), 'x: Plain');
    await rig.update();
    expect(rig.attribute('s_0/i_0', 'mode')).toBe('port-80/b');
    substituted(reading('/b'), `x: Plain, ${props('port: 1')}`);
    await rig.update();
    expect(rig.performed.map(({ operation, inputs }) => `${operation} ${inputs.mode ?? 'x'}`)).toEqual([
      ...['create x', 'create port-80/a'],
      ...['delete port-80/a', 'create port-80/b'],
      ...['delete x', 'create x', 'delete port-80/b', 'create port-1/b'],
    ]);
  });

  test('replaces the nodes inside it that take an immutable property', async () => {
    writeInner('port: { type: integer }', 'Mutable', '{ concat: [at, { get_input: port }] }');
    substituted(props('mode: a, port: 1'));
    await rig.deploy();
    substituted(props('mode: a, port: 2'));
    expect(await rig.planned()).toBe('replace:s_0/i_0');
  });

  test('protects the nodes inside it', async () => {
    substituted(`metadata: { opera.protect: true }, ${props('mode: a')}`);
    await rig.deploy();
    substituted(`metadata: { opera.protect: true }, ${props('mode: b')}`);
    await expect(rig.update()).rejects.toThrow('s_0/i_0 is protected');
  });
});

describe('a workflow', () => {
  const withWorkflow = (name: string, steps: string, ...nodes: string[]) =>
    rig.write('service.yaml', `${template(nodes)}  workflows: { ${name}: { steps: { ${steps} } } }`);

  test('delegates from wherever its earlier activities left the node', async () => {
    const steps = 'again: { target: a, activities: [delegate: undeploy, delegate: deploy] }';
    withWorkflow('rebuild', steps, `a: Plain, ${needs('b', 'Bound')}`, 'b: Plain');
    await rig.deploy();
    rig.ran();
    await rig.workflow('rebuild');
    expect(rig.ran()).toBe('remove_target:a_0--b_0 delete:a_0 create:a_0 add_target:a_0--b_0');
    expect(await rig.planned()).toBe('');
  });

  const REBUILD = 'again: { target: a, activities: [delegate: undeploy, delegate: deploy] }';

  test('that rebuilds a node binds its users again, and leaves its guests to be replaced', async () => {
    withWorkflow('rebuild', REBUILD, 'a: Plain', `b: Plain, ${needs('a', 'Bound')}`, `c: Plain, ${hostedOn('a')}`);
    await rig.deploy();
    rig.ran();
    await rig.workflow('rebuild');
    expect(rig.ran()).toBe('remove_target:b_0--a_0 delete:a_0 create:a_0 add_target:b_0--a_0');
    await rig.update();
    expect([rig.ran(), await rig.planned()]).toEqual(['delete:c_0 create:c_0', '']);
  });

  test.each([
    ['a_0', ['a: Plain, metadata: { opera.protect: true }']],
    ['c_0', ['a: Plain', `c: Plain, ${hostedOn('a')}, metadata: { opera.protect: true }`]],
  ])('may not take down the protected %s', async (id, nodes) => {
    withWorkflow('rebuild', REBUILD, ...nodes);
    await rig.deploy();
    rig.ran();
    await expect(rig.workflow('rebuild')).rejects.toThrow(`${id} is protected`);
    expect(rig.ran()).toBe('');
  });

  const build = (node: string) =>
    `{ target: ${node}, activities: [delegate: deploy, call_operation: Manage.apply]${node === 'a' ? ', on_success: [second]' : ''} }`;

  test('goes on in a resume although some nodes have started', async () => {
    withWorkflow('deploy', `first: ${build('a')}, second: ${build('b')}`, 'a: Plain', 'b: Plain');
    expect(await failing('create:b_0', () => rig.deploy())).toBe('create:a_0 apply:a_0');
    await rig.deploy({ resume: true });
    expect([rig.ran(), rig.warnings, await rig.planned()]).toEqual(['create:b_0 apply:b_0', [], '']);
  });

  test('is not skipped silently by a first deployment of some nodes', async () => {
    withWorkflow('deploy', `first: ${build('a')}, second: ${build('b')}`, 'a: Plain', 'b: Plain');
    await rig.update({ targets: ['a'] });
    expect([rig.ran(), rig.warnings[1]]).toEqual(['create:a_0', expect.stringContaining('workflow is not used')]);
  });

  test('deploys again after an undeploy, although a node has left the template', async () => {
    await deployed('b: Plain', 'old: Plain');
    await rig.undeploy();
    rig.ran();
    withWorkflow('deploy', `only: ${build('b')}`, 'b: Plain');
    await rig.deploy();
    expect([rig.ran(), rig.file('old_0')]).toEqual(['create:b_0 apply:b_0', undefined]);
  });

  test('that undeploys names the nodes that it overlooks', async () => {
    withWorkflow('undeploy', 'only: { target: a, activities: [delegate: undeploy] }', 'a: Plain', 'b: Plain');
    await rig.deploy();
    await rig.undeploy();
    expect(rig.warnings).toEqual([
      'The undeploy workflow runs no operation on b_0, which will count as deleted all the same',
    ]);
  });

  test('that cleans up after a failure deletes what it had built', async () => {
    const steps = `build: { target: a, activities: [delegate: deploy], on_failure: [clean] },
      clean: { target: a, activities: [delegate: undeploy] }`;
    withWorkflow('deploy', steps, 'a: Full');
    expect(await failing('configure:a_0', () => rig.deploy())).toBe('create:a_0 delete:a_0');
    expect(await failing('configure:a_0', () => rig.deploy({ resume: true }))).toBe('create:a_0 delete:a_0');
  });
});

test.each(['delete', 'create'])(
  'a half-bound node follows its replaced target, as planned, after a failed %s',
  async (step) => {
    const nodes = (port: number) => [`db: Plain, ${props(`port: ${port}`)}`, `app: Mutable, ${needs('db', 'Bound')}`];
    use(...nodes(1));
    await failing('add_target:app_0--db_0', () => rig.deploy());
    use(...nodes(2));
    expect(await rig.planned()).toBe('replace:db_0 update:app_0 rebind:app_0--db_0');
    await failing(`${step}:db_0`, () => rig.update());
    await rig.update();
    expect(rig.ran()).toMatch(/create:db_0 add_target:app_0--db_0 apply:app_0$/);
  },
);
