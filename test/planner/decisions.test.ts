import { describe, expect, test } from 'vitest';
import { withRig } from './rig.js';
import type { UpdateOptions } from '../../src/commands/update.js';
import { hostedOn, input, needs, operation, props, template, urlOf } from './template.js';

interface Case {
  before: string[];
  after: string[];
  plan?: string;
  ran?: string;
  fields?: string[];
  options?: UpdateOptions;
  /** The plan straight afterwards. */
  pending?: string;
  /** An instance whose file shows a new value although the plan does not change it. */
  unlisted?: string;
}

/** Each node reports a url made from its port, so a new port gives a new url and any other replacement the same. */
function check({ before, after, plan = '', ran = '', fields, options, pending = '', unlisted }: Case) {
  return withRig(async (rig) => {
    rig.behave = ({ operation, inputs }) => (operation === 'create' ? { url: `port-${inputs.port}` } : {});
    rig.write('moved.yaml', 'first');
    rig.write('other.yaml', 'second');
    rig.write('service.yaml', template(before));
    await rig.deploy();
    rig.ran();
    const files = new Map(
      [...rig.store.documents].filter(([key]) => key.startsWith('instances/') && key !== `instances/${unlisted}`),
    );
    rig.write('service.yaml', template(after));
    expect(await rig.planned(options)).toBe(plan);
    const { changes } = await rig.plan(options);
    if (fields) expect(changes.flatMap((change) => change.fields.map(({ path }) => path))).toEqual(fields);
    await rig.update(options);
    expect(rig.ran()).toBe(ran);
    expect(await rig.planned()).toBe(pending);
    for (const [key, text] of files) {
      if (!changes.some(({ id, renamedFrom }) => [id, renamedFrom].includes(key.slice('instances/'.length))))
        expect(rig.store.documents.get(key)).toBe(text);
    }
  });
}

const table = (cases: Record<string, Case>) => test.each(Object.entries(cases))('%s', (_, given) => check(given));
const edit = (before: string, after: string, type = 'Plain') => ({
  before: [`a: ${type}, ${before}`],
  after: [`a: ${type}, ${after}`],
});
const REPLACED = { plan: 'replace:a_0', ran: 'delete:a_0 create:a_0' };
const UPDATED = { plan: 'update:a_0', ran: 'apply:a_0' };

describe('never a change', () => {
  const ignoring = 'metadata: { opera.ignore_changes: "mode, tags.owner" }';
  table({
    'key order': edit(props('tags: { a: x, b: z }'), props('tags: { b: z, a: x }')),
    'a description': edit('description: one', 'description: two'),
    'a default written out': edit(props(''), props('port: 80')),
    "a data type's default written out": edit(props('disk: { device: a }'), props('disk: { device: a, cache: none }')),
    'unit spelling': edit(props('memory: 2 GB'), props('memory: 2000MB')),
    'absent against empty': edit(props(''), props('zones: [], tags: {}, mode: null')),
    'order in a set, also as an input': edit(props('zones: [a, b]'), props('zones: [b, a]')),
    'dropping a computed field, also from an input': edit(
      props('disk: { device: a, serial: s }'),
      props('disk: { device: a }'),
    ),
    'dropping computed fields from a set that is also reordered': edit(
      props('mounts: [{ device: a, serial: s }, { device: b, serial: t }]'),
      props('mounts: [{ device: b }, { device: a }]'),
    ),
    'an ignored property, also as an input': edit(
      `${ignoring}, ${props('mode: a, tags: { owner: a }')}`,
      `${ignoring}, ${props('mode: b, tags: { owner: b }')}`,
    ),
    'moving a playbook': edit(operation('create', 'op.yaml'), operation('create', 'moved.yaml')),
    'editing delete': edit(operation('delete', 'op.yaml'), operation('delete', 'other.yaml')),
    'a literal input replaced by a property of the same value': edit(
      input('80'),
      input('{ get_property: [SELF, port] }'),
    ),
    "respelling another node's property": {
      before: [`a: Plain, ${props('memory: 1 GB')}`, `b: Plain, ${input('{ get_property: [a, memory] }')}`],
      after: [`a: Plain, ${props('memory: 1000 MB')}`, `b: Plain, ${input('{ get_property: [a, memory] }')}`],
    },
    'an attribute read before its node existed': {
      before: [`a: Plain, ${input(urlOf('b'))}`, 'b: Plain'],
      after: [`a: Plain, ${input(urlOf('b'))}`, 'b: Plain'],
    },
  });
});

describe('a change', () => {
  table({
    'a property': { ...edit(props('mode: a'), props('mode: b')), ...REPLACED, fields: ['properties.mode'] },
    'the type': { before: ['a: Plain'], after: ['a: Mutable'], ...REPLACED, fields: ['type'] },
    'a playbook': {
      ...edit(operation('create', 'op.yaml'), operation('create', 'other.yaml')),
      ...REPLACED,
      fields: ['interfaces.Standard.operations.create.primary'],
    },
    'an input': {
      ...edit(input('1'), input('2')),
      ...REPLACED,
      fields: ['interfaces.Standard.operations.create.inputs.peer'],
    },
    'a dependency': {
      ...edit(props(''), operation('create', '{ implementation: { primary: op.yaml, dependencies: [other.yaml] } }')),
      ...REPLACED,
    },
    "an artifact's bytes": {
      ...edit(
        'artifacts: { f: { type: File, file: moved.yaml } }',
        'artifacts: { f: { type: File, file: other.yaml } }',
      ),
      ...REPLACED,
      fields: ['artifacts.f'],
    },
    'a capability property': {
      ...edit(props(''), 'capabilities: { slot: { properties: { num_cpus: 2 } } }'),
      ...REPLACED,
      fields: ['capabilities.slot.properties.num_cpus'],
    },
    'a mutable property': { ...edit(props('mode: a'), props('mode: b'), 'Mutable'), ...UPDATED },
    'an immutable property': { ...edit(props('port: 1'), props('port: 2'), 'Mutable'), ...REPLACED },
    'a mutable field of a data type': {
      ...edit(props('disk: { device: a }'), props('disk: { device: a, label: x }'), 'Mutable'),
      ...UPDATED,
      fields: ['properties.disk.label'],
    },
    'an immutable field in a list': {
      ...edit(props('disks: [{ device: a }]'), props('disks: [{ device: b }]'), 'Mutable'),
      ...REPLACED,
      fields: ['properties.disks[0].device'],
    },
    'one member of a set': {
      ...edit(props('zones: [a, b]'), props('zones: [c, b, a]'), 'Mutable'),
      ...UPDATED,
      fields: ['properties.zones[0]'],
    },
    'the host': {
      before: ['x: Plain', 'y: Plain', `a: Mutable, ${hostedOn('x')}`],
      after: ['x: Plain', 'y: Plain', `a: Mutable, ${hostedOn('y')}`],
      plan: 'delete:a_0--x_0 replace:a_0',
      ran: 'delete:a_0 create:a_0',
    },
    'a requirement, which leaves both ends running': {
      before: ['x: Plain', 'y: Plain', `a: Plain, ${needs('x', 'Bound')}`],
      after: ['x: Plain', 'y: Plain', `a: Plain, ${needs('y', 'Everything')}`],
      plan: 'delete:a_0--x_0 create:a_0--y_0',
      ran: [
        'remove_target:a_0--x_0',
        ...[
          'pre_configure_source',
          'pre_configure_target',
          'post_configure_source',
          'post_configure_target',
          'add_target',
          'add_source',
        ].map((name) => `${name}:a_0--y_0`),
      ].join(' '),
    },
    "a relationship's property": {
      before: ['x: Plain', `a: Plain, ${needs('x', 'Bound')}`],
      after: ['x: Plain', `a: Plain, ${needs('x', '{ type: Bound, properties: { weight: 2 } }')}`],
      plan: 'rebind:a_0--x_0',
      ran: 'remove_target:a_0--x_0 add_target:a_0--x_0',
    },
  });
});

describe('dependents', () => {
  const changing = (change: string, others: string[], type = 'Plain') => ({
    before: [`a: ${type}`, ...others],
    after: [`a: ${type}, ${props(change)}`, ...others],
  });
  table({
    'a hosted node is replaced, even if it could update': {
      ...changing('port: 1', [`b: Mutable, ${hostedOn('a')}`]),
      plan: 'replace:a_0 replace:b_0',
      ran: 'delete:b_0 delete:a_0 create:a_0 create:b_0',
    },
    'one that can update stays, and shields its own dependents': {
      ...changing('port: 1', [`b: Mutable, ${needs('a', 'Bound')}`, `c: Plain, ${needs('b')}`]),
      plan: 'replace:a_0 update:b_0 rebind:b_0--a_0',
      ran: 'remove_target:b_0--a_0 delete:a_0 create:a_0 add_target:b_0--a_0 apply:b_0',
    },
    'one with only target_changed hears of a replacement through it': {
      ...changing('port: 1', [`b: Plain, ${needs('a', 'Watching')}`]),
      plan: 'replace:a_0 rebind:b_0--a_0',
      ran: 'delete:a_0 create:a_0 target_changed:b_0--a_0',
    },
    'target_changed follows an update in place': {
      ...changing('mode: x', [`b: Plain, ${needs('a', 'Watching')}`, `c: Plain, ${needs('a', 'Bound')}`], 'Mutable'),
      plan: 'update:a_0 update:b_0--a_0',
      ran: 'apply:a_0 target_changed:b_0--a_0',
    },
    'a reader is replaced after the value is known to differ, with its dependents': {
      ...changing('port: 1', [`b: Plain, ${needs('a')}, ${input(urlOf('a'))}`, `c: Plain, ${needs('b')}`]),
      plan: 'replace:a_0 replace?:b_0 replace?:c_0',
      ran: 'delete:a_0 create:a_0 delete:c_0 delete:b_0 create:b_0 create:c_0',
    },
    'a reader stays if the value turns out the same': {
      ...changing('mode: x', [`b: Plain, ${needs('a', 'Bound')}, ${input(urlOf('a'))}`, `c: Plain, ${needs('b')}`]),
      plan: 'replace:a_0 replace?:b_0 rebind:b_0--a_0 replace?:c_0',
      ran: 'remove_target:b_0--a_0 delete:a_0 create:a_0 add_target:b_0--a_0',
    },
    'a reader that can update does so only if the value differs': {
      ...changing('port: 1', [`b: Mutable, ${input(urlOf('a'))}`]),
      plan: 'replace:a_0 update?:b_0',
      ran: 'delete:a_0 create:a_0 apply:b_0',
    },
    'a hosted reader still goes down before its host': {
      ...changing('mode: x', [`b: Plain, ${hostedOn('a')}, ${input(urlOf('a'))}`]),
      plan: 'replace:a_0 replace:b_0',
      ran: 'delete:b_0 delete:a_0 create:a_0 create:b_0',
    },
    'a value is followed through a declared attribute': {
      ...changing('port: 1', [
        `c: Plain, ${input('{ get_attribute: [b, note] }')}`,
        `b: Plain, attributes: { note: ${urlOf('a')} }`,
      ]),
      plan: 'replace:a_0 replace?:c_0',
      ran: 'delete:a_0 create:a_0 delete:c_0 create:c_0',
      unlisted: 'b_0',
    },
    'reading a node that depends on the reader never replaces the reader': {
      before: [`a: Plain, ${input(urlOf('b'))}`, `b: Plain, ${needs('a')}`],
      after: [`a: Plain, ${input(urlOf('b'))}`, `b: Plain, ${needs('a')}, ${props('port: 1')}`],
      plan: 'replace:b_0',
      ran: 'delete:b_0 create:b_0',
    },
  });
});

describe('steering', () => {
  const both = {
    before: ['a: Plain', 'b: Plain', `c: Plain, ${needs('b')}`],
    after: [`a: Plain, ${props('mode: x')}`, `b: Plain, ${props('mode: x')}`, `c: Plain, ${needs('b')}`],
  };
  table({
    'a target takes what it needs, and leaves the rest': {
      ...both,
      options: { targets: ['c'] },
      plan: 'replace:b_0 replace:c_0',
      ran: 'delete:c_0 delete:b_0 create:b_0 create:c_0',
      pending: 'replace:a_0',
    },
    'a target takes along the dependents that its replacement reaches': {
      ...both,
      options: { targets: ['b'] },
      plan: 'replace:b_0 replace:c_0',
      ran: 'delete:c_0 delete:b_0 create:b_0 create:c_0',
      pending: 'replace:a_0',
    },
    'a forced replacement': { ...edit(props(''), props(''), 'Mutable'), options: { replace: ['a'] }, ...REPLACED },
    'a held change is hidden from readers': {
      before: ['a: Plain', `b: Plain, ${input('{ get_property: [a, port] }')}`],
      after: [`a: Plain, ${props('port: 1')}`, `b: Plain, ${input('{ get_property: [a, port] }')}`],
      options: { onImmutable: 'ignore' },
      pending: 'replace:a_0 replace:b_0',
    },
    'a change that a forced replacement applies is not held from readers': {
      before: ['a: Plain', `b: Mutable, ${input('{ get_property: [a, port] }')}`],
      after: [`a: Plain, ${props('port: 1')}`, `b: Mutable, ${input('{ get_property: [a, port] }')}`],
      options: { onImmutable: 'ignore', replace: ['a'] },
      plan: 'replace:a_0 update:b_0',
      ran: 'delete:a_0 create:a_0 apply:b_0',
    },
    'the mutable sibling of a held field is applied': {
      ...edit(props('disk: { device: a }'), props('disk: { device: b, label: x }'), 'Mutable'),
      options: { onImmutable: 'warn' },
      ...UPDATED,
      fields: ['properties.disk.label'],
      pending: 'replace:a_0',
    },
    'an item that moves into the place of a held one gives it no value': {
      ...edit(
        props('disks: [{ device: a, label: small }, { device: b, label: large }]'),
        props('disks: [{ device: b, label: large }, { device: a, label: small }]'),
        'Mutable',
      ),
      options: { onImmutable: 'warn' },
      pending: 'replace:a_0',
    },
    'another item of a list with a held one is applied, unless items came or went': {
      before: ['a', 'b'].map((name) => `${name}: Mutable, ${props('disks: [{ device: a }, { device: b }]')}`),
      after: [
        `a: Mutable, ${props('disks: [{ device: z }, { device: b, label: x }]')}`,
        `b: Mutable, ${props('disks: [{ device: z }, { device: b, label: x }, { device: c }]')}`,
      ],
      options: { onImmutable: 'warn' },
      ...UPDATED,
      fields: ['properties.disks[1].label'],
      pending: 'replace:a_0 replace:b_0',
    },
    'a rename takes its bindings and readers along': {
      before: ['a: Plain', `b: Plain, ${needs('a', 'Bound')}, ${input(urlOf('a'))}`],
      after: [
        'z: Plain, metadata: { opera.renamed_from: a }',
        `b: Plain, ${needs('z', 'Bound')}, ${input(urlOf('z'))}`,
      ],
      plan: 'rename:z_0',
    },
  });
});

describe('scaling', () => {
  const scaled = (count: number) =>
    `a: Scalable, capabilities: { scalable: { ${props(`default_instances: ${count}, max_instances: ${count}`)} } }`;
  const pool = (count: number) => [
    `a: Plain, instance_count: ${count}`,
    `b: Mutable, ${needs('a')}, ${props(`zones: ${urlOf('a')}`)}`,
  ];
  table({
    'up by default_instances touches no other instance': {
      before: [scaled(2)],
      after: [scaled(3)],
      plan: 'create:a_2',
      ran: 'create:a_2',
    },
    'down by default_instances': { before: [scaled(2)], after: [scaled(1)], plan: 'delete:a_1', ran: 'delete:a_1' },
    'up from one keeps a list that reads the instances a list': {
      before: pool(1),
      after: pool(2),
      plan: 'create:a_1 update?:b_0 create:b_0--a_1',
      ran: 'create:a_1',
    },
  });
});
