import { expect, test } from 'vitest';
import { withRig } from './rig.js';
import { input, operation, props, template, urlOf } from './template.js';

const ignoring = (paths: string, rest: string, ...others: string[]): string =>
  template([`db: Plain, metadata: { opera.ignore_changes: '${paths}' }, ${rest}`, ...others]);
const CREATE = 'interfaces.Standard.operations.create';

test.each([
  ['properties.tags["a.b/c, d"]', (value: string) => props(`tags: { "a.b/c, d": ${value} }`)],
  ['capabilities.slot.properties.name', (value: string) => `capabilities: { slot: { ${props(`name: ${value}`)} } }`],
  ['attributes.note', (value: string) => `attributes: { note: ${value} }`],
  ['artifacts.site', (value: string) => `artifacts: { site: ${value} }`],
  [`${CREATE}.primary`, (value: string) => operation('create', value)],
  [`${CREATE}.inputs.peer`, (value: string) => input(value)],
  [`${CREATE}.inputs.peer.token`, (value: string) => input(`{ user: me, token: ${value} }`)],
  ['interfaces.Standard.operations.delete.inputs.peer', (value: string) => input(value, 'delete')],
])('%s can be ignored as the plan prints it, and keeps its old value', (path, node) =>
  withRig(async (rig) => {
    for (const name of ['old', 'new']) rig.write(name, name);
    rig.write('service.yaml', ignoring('', node('old')));
    await rig.deploy();
    rig.write('service.yaml', ignoring('', node('new')));
    const paths = async (): Promise<string[]> => {
      const { changes, recorded = [] } = await rig.plan();
      return [...changes, ...recorded].flatMap(({ fields }) => fields.map((field) => field.path));
    };
    expect(await paths()).toEqual([path]);

    rig.write('service.yaml', ignoring(`mode, ${path}`, node('new')));
    expect((await rig.update()).changes).toEqual([]);
    expect(await paths()).toEqual([]);
    rig.write('service.yaml', ignoring('', node('new')));
    expect(await paths()).toContain(path);
  }),
);

test('an ignored input that reads another node is no change, and a replacement takes its new value', () =>
  withRig(async (rig) => {
    const write = (port: number): void =>
      rig.write(
        'service.yaml',
        ignoring(`${CREATE}.inputs`, input(urlOf('pool')), `pool: Plain, ${props(`port: ${port}`)}`),
      );
    rig.behave = ({ instance, inputs }) => (instance === 'pool_0' ? { url: `:${inputs.port}` } : {});
    write(80);
    await rig.deploy();
    write(81);
    expect(await rig.planned()).toBe('replace:pool_0');
    await rig.update();
    expect(await rig.plan()).toEqual({ changes: [], warnings: [] });
    await rig.update({ replace: ['db'] });
    expect(rig.performed.at(-1)!.inputs.peer).toBe(':81');
  }));

test('a type may ignore changes for its templates', () =>
  withRig(async (rig) => {
    const write = (mode: string): void =>
      rig.write(
        'service.yaml',
        template([`db: Plain, ${props(`mode: ${mode}`)}`]).replace('opera.refresh:', 'opera.ignore_changes: mode, $&'),
      );
    write('a');
    await rig.deploy();
    write('b');
    expect(await rig.planned()).toBe('');
  }));

test.each([
  ['host', /cannot be ignored/],
  ['metadata["opera.protect"]', /cannot be ignored/],
  ['interfaces.Standard.operations.craete', /Did you mean 'create'/],
  ['tags.example.org/build', /a key with dots/],
  ['tags["open', /a key with dots/],
  ['artifacts.none', /prints it/],
])('%s is refused', (path, hint) =>
  withRig(async (rig) => {
    rig.write('service.yaml', ignoring(path, ''));
    await expect(rig.plan()).rejects.toMatchObject({
      diagnostics: [{ code: 'bad-metadata', hint: expect.stringMatching(hint) }],
    });
  }),
);
