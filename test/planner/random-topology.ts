import fc from 'fast-check';

export type Link = 'DependsOn' | 'Bound' | 'Watching';

export interface NodeModel {
  /** A node may require only nodes of a lower number, so there is never a cycle. */
  number: number;
  name: string;
  renamedFrom?: string;
  mutable: boolean;
  size: number;
  label: number;
  host?: number;
  links: Record<number, Link>;
  /** Whose `url` it reads, required or not. */
  reads?: number;
}

export type Model = NodeModel[];

const SLOTS = 6;
const number = fc.nat(SLOTS - 1);
const link = fc.constantFrom<Link>('DependsOn', 'Bound', 'Watching');

export const editArbitrary = fc.oneof(
  { weight: 2, arbitrary: fc.record({ kind: fc.constant('add'), number, mutable: fc.boolean() }) },
  { weight: 4, arbitrary: fc.record({ kind: fc.constantFrom('size', 'label'), number }) },
  { weight: 2, arbitrary: fc.record({ kind: fc.constantFrom('remove', 'rename'), number }) },
  { weight: 3, arbitrary: fc.record({ kind: fc.constant('link'), number, other: number, link }) },
  { weight: 3, arbitrary: fc.record({ kind: fc.constantFrom('unlink', 'host', 'read'), number, other: number }) },
);

export type Edit = typeof editArbitrary extends fc.Arbitrary<infer Shape> ? Shape : never;

export const modelArbitrary: fc.Arbitrary<Model> = fc
  .array(
    fc.record({
      mutable: fc.boolean(),
      host: fc.option(number, { nil: undefined, freq: 2 }),
      links: fc.array(fc.tuple(number, link), { maxLength: 3 }),
      reads: fc.option(number, { nil: undefined, freq: 2 }),
    }),
    { minLength: 2, maxLength: SLOTS },
  )
  .map((nodes) =>
    tidy(
      nodes.map((node, index) => ({
        ...node,
        number: index,
        name: `n${index}`,
        size: 0,
        label: 0,
        links: Object.fromEntries(node.links),
      })),
    ),
  );

function tidy(model: Model): Model {
  const exists = (other: number | undefined) => model.some((node) => node.number === other);
  return model.map((node) => {
    const host = exists(node.host) && node.host! < node.number ? node.host : undefined;
    const links = Object.entries(node.links).filter(
      ([other]) => exists(+other) && +other < node.number && +other !== host,
    );
    return {
      ...node,
      host,
      links: Object.fromEntries(links),
      reads: exists(node.reads) && node.reads !== node.number ? node.reads : undefined,
    };
  });
}

export function edited(model: Model, edit: Edit): Model {
  const node = model.find((candidate) => candidate.number === edit.number);
  if (edit.kind === 'add') {
    const added = { number: edit.number, name: `n${edit.number}`, mutable: edit.mutable, size: 0, label: 0, links: {} };
    return node ? model : [...model, added];
  }
  if (!node) return model;
  const put = (changes: Partial<NodeModel>) =>
    tidy(model.map((other) => (other === node ? { ...node, ...changes } : other)));
  switch (edit.kind) {
    case 'remove':
      return model.length > 1 ? tidy(model.filter((other) => other !== node)) : model;
    case 'size':
    case 'label':
      return put({ [edit.kind]: 1 - node[edit.kind] });
    case 'rename':
      return node.renamedFrom ? model : put({ name: `renamed${node.number}`, renamedFrom: node.name });
    case 'link':
      return put({ links: { ...node.links, [edit.other]: edit.link } });
    case 'unlink':
      return put({ links: Object.fromEntries(Object.entries(node.links).filter(([other]) => +other !== edit.other)) });
    case 'host':
      return put({ host: edit.other });
    case 'read':
      return put({ reads: edit.other });
  }
}

const self = (name: string, kind = 'get_attribute') => ({ value: { [kind]: ['SELF', name] } });
const implemented = (...names: string[]) => Object.fromEntries(names.map((name) => [name, 'op.yaml']));
const inputs = { token: self('token'), size: self('size', 'get_property'), label: self('label', 'get_property') };
const ends = {
  source: { value: { get_attribute: ['SOURCE', 'token'] } },
  target: { value: { get_attribute: ['TARGET', 'token'] } },
};

const TYPES = {
  interface_types: { Manage: { derived_from: 'tosca.interfaces.Root', operations: { apply: {}, read: {} } } },
  node_types: {
    Plain: {
      derived_from: 'tosca.nodes.Root',
      metadata: { 'opera.refresh': 'Manage.read' },
      properties: { size: { type: 'integer', metadata: { immutable: 'true' } }, label: { type: 'integer' } },
      attributes: { token: { type: 'string' }, url: { type: 'string' } },
      capabilities: { slot: 'tosca.capabilities.Container' },
      requirements: [
        {
          host: {
            capability: 'tosca.capabilities.Container',
            relationship: 'tosca.relationships.HostedOn',
            occurrences: [0, 1],
          },
        },
      ],
      interfaces: {
        Standard: { inputs, operations: implemented('create', 'configure', 'start', 'stop', 'delete') },
        Manage: { type: 'Manage', inputs, operations: implemented('apply', 'read') },
      },
    },
    Mutable: { derived_from: 'Plain', metadata: { 'opera.update': 'Manage.apply' } },
  },
  relationship_types: {
    Bound: {
      derived_from: 'tosca.relationships.DependsOn',
      interfaces: {
        Configure: {
          operations: {
            ...implemented('pre_configure_target', 'post_configure_source'),
            add_target: { implementation: 'op.yaml', inputs: ends },
            remove_target: { implementation: 'op.yaml', inputs: ends },
          },
        },
      },
    },
    Watching: {
      derived_from: 'tosca.relationships.DependsOn',
      interfaces: { Configure: { operations: implemented('target_changed') } },
    },
  },
};

export function templateOf(model: Model): string {
  const nameOf = (other: number) => model.find((node) => node.number === other)!.name;
  const template = (node: NodeModel) => {
    const reading =
      node.reads === undefined ? {} : { inputs: { peer: { get_attribute: [nameOf(node.reads), 'url'] } } };
    return {
      type: node.mutable ? 'Mutable' : 'Plain',
      metadata: node.renamedFrom ? { 'opera.renamed_from': node.renamedFrom } : {},
      properties: { size: node.size, label: node.label },
      requirements: [
        ...(node.host === undefined ? [] : [{ host: nameOf(node.host) }]),
        ...Object.entries(node.links).map(([other, relationship]) => ({
          dependency: { node: nameOf(+other), relationship },
        })),
      ],
      interfaces: { Standard: { operations: { configure: reading } }, Manage: { operations: { apply: reading } } },
    };
  };
  return JSON.stringify({
    tosca_definitions_version: 'tosca_simple_yaml_1_3',
    ...TYPES,
    topology_template: { node_templates: Object.fromEntries(model.map((node) => [node.name, template(node)])) },
  });
}
