// A model as the files of a TOSCA 1.3 project.
import { nameOf, wanted, type Model, type NodeModel } from './model.js';

const attribute = (of: string, name: string) => ({ get_attribute: [of, name] });
const property = (name: string) => ({ get_property: ['SELF', name] });
const valued = (values: object) => Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }]));
const implemented = (...names: string[]) => Object.fromEntries(names.map((name) => [name, 'op.yaml']));
const optional = { type: 'string', required: false };

const inputs = valued({
  token: attribute('SELF', 'token'),
  ...Object.fromEntries(['number', 'size', 'label', 'secret', 'key'].map((name) => [name, property(name)])),
});
const ends = valued({ source: attribute('SOURCE', 'token'), target: attribute('TARGET', 'token') });
const members = {
  properties: { number: { type: 'integer' }, size: { type: 'integer', metadata: { immutable: 'true' } }, label: { type: 'integer' }, secret: optional, key: optional },
  attributes: { token: optional, url: optional, note: optional },
  capabilities: { slot: 'tosca.capabilities.Container' },
};

const TYPES = {
  interface_types: { Manage: { derived_from: 'tosca.interfaces.Root', operations: { apply: {}, read: {}, check: {}, poke: {} } } },
  node_types: {
    Bare: { derived_from: 'tosca.nodes.Root', ...members },
    Plain: {
      derived_from: 'Bare',
      metadata: { 'opera.refresh': 'Manage.read' },
      requirements: [{ host: { capability: 'tosca.capabilities.Container', relationship: 'tosca.relationships.HostedOn', occurrences: [0, 1] } }],
      interfaces: {
        Standard: { inputs, operations: { ...implemented('create', 'start', 'stop'), configure: 'configure.yaml', delete: 'delete.yaml' } },
        Manage: { type: 'Manage', inputs, operations: implemented('apply', 'read', 'check', 'poke') },
      },
    },
    Mutable: { derived_from: 'Plain', metadata: { 'opera.update': 'Manage.apply' } },
    NestedPlain: { derived_from: 'Bare' },
    NestedMutable: { derived_from: 'Bare' },
    Existing: { derived_from: 'Bare' },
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
    Watching: { derived_from: 'tosca.relationships.DependsOn', interfaces: { Configure: { operations: implemented('target_changed') } } },
  },
};

const VERSION = { tosca_definitions_version: 'tosca_simple_yaml_1_3' };
const typeOf = ({ mutable }: NodeModel) => (mutable ? 'Mutable' : 'Plain');

function nodeTemplate(model: Model, node: NodeModel) {
  const { number, size, label } = node;
  const other = (slot: number) => nameOf(model.nodes[slot]!);
  if (node.form === 'external')
    return { type: 'Existing', directives: ['select'], node_filter: { properties: [{ number: [{ equal: number }] }] } };
  const shared = {
    properties: { number, size, label, key: { get_input: 'key' }, ...(node.readsSecret && { secret: { get_input: 'secret' } }) },
    requirements: [
      ...(node.host === undefined ? [] : [{ host: other(node.host) }]),
      ...Object.entries(node.links).map(([slot, relationship]) => ({ dependency: { node: other(+slot), relationship } })),
    ],
  };
  const renamed = node.renamed && { 'opera.renamed_from': `n${number}` };
  if (node.form === 'nested') return { type: `Nested${typeOf(node)}`, directives: ['substitute'], metadata: { ...renamed }, ...shared };
  const reading = node.reads === undefined ? {} : { inputs: { peer: attribute(other(node.reads), 'url') } };
  return {
    type: typeOf(node),
    metadata: {
      ...renamed,
      'opera.on_edit': node.onEdit,
      ...(node.ignoresLabel && { 'opera.ignore_changes': 'label' }),
      ...(node.retries && { 'opera.retries': 1, 'opera.retry_delay': '0s' }),
      ...(node.check && { 'opera.check': 'Manage.check' }),
      ...(node.batch > 0 && { 'opera.batch': node.batch }),
      ...(node.createsFirst && { 'opera.create_before_destroy': true }),
      ...(node.retain && { 'opera.retain': true }),
    },
    ...(node.host === undefined && node.count > 1 && { instance_count: node.count }),
    ...shared,
    interfaces: { Standard: { operations: { configure: reading } }, Manage: { operations: { apply: reading } } },
  };
}

function substitute(type: string) {
  const names = ['number', 'size', 'label', 'key'];
  return {
    ...VERSION,
    topology_template: {
      substitution_mappings: {
        node_type: `Nested${type}`,
        capabilities: { feature: ['inner', 'feature'] },
        requirements: { dependency: ['inner', 'dependency'] },
        attributes: { token: ['inner', 'token'], url: ['inner', 'url'] },
      },
      inputs: Object.fromEntries(names.map((name) => [name, name === 'key' ? optional : { type: 'integer' }])),
      node_templates: { inner: { type, properties: Object.fromEntries(names.map((name) => [name, { get_input: name }])) } },
    },
  };
}

/** Deploys the nodes in order, and then pokes the last. */
function deployWorkflow(model: Model) {
  const nodes = wanted(model);
  const steps = nodes.map((node, index) => [
    `up${node.number}`,
    { target: nameOf(node), activities: [{ delegate: 'deploy' }], on_success: nodes[index + 1] ? [`up${nodes[index + 1]!.number}`] : ['last'] },
  ]);
  const last = nodes.at(-1)!;
  const poke = last.form === 'plain' ? { call_operation: 'Manage.poke' } : { delegate: 'deploy' };
  return { steps: { ...Object.fromEntries(steps), last: { target: nameOf(last), activities: [poke] } } };
}

export function filesOf(model: Model): Record<string, string> {
  const present = model.nodes.filter((node) => node.present);
  const nested = [...new Set(present.filter(({ form }) => form === 'nested').map(typeOf))];
  const pokable = present.filter(({ form }) => form === 'plain').map(nameOf);
  const trigger = { event: 'poke', action: [{ call_operation: 'Manage.poke' }] };
  const existing = model.nodes.filter(({ form }) => form === 'external').map(({ number }) => [
    `existing${number}`,
    { type: 'Existing', properties: { number, size: 0, label: 0 }, attributes: { token: `existing${number}`, url: 'fixed' } },
  ]);
  const documents = {
    'types.yaml': { ...VERSION, ...TYPES },
    'service.yaml': {
      ...VERSION,
      imports: ['types.yaml', ...nested.map((type) => `${type}.yaml`)],
      topology_template: {
        inputs: {
          secret: { type: 'string', metadata: { sensitive: true } },
          key: { type: 'string', metadata: { 'opera.ephemeral': true } },
        },
        node_templates: Object.fromEntries(present.map((node) => [nameOf(node), nodeTemplate(model, node)])),
        ...(pokable.length > 0 && { policies: [{ watch: { type: 'tosca.policies.Root', targets: [pokable[0]], triggers: { poke: trigger } } }] }),
        ...(model.hasWorkflow && { workflows: { deploy: deployWorkflow(model) } }),
      },
    },
    ...Object.fromEntries(nested.map((type) => [`${type}.yaml`, { ...substitute(type), imports: ['types.yaml'] }])),
    ...(existing.length > 0 && { 'inventory.yaml': { ...VERSION, imports: ['types.yaml'], topology_template: { node_templates: Object.fromEntries(existing) } } }),
  };
  return {
    ...Object.fromEntries(Object.entries(documents).map(([name, document]) => [name, JSON.stringify(document)])),
    'configure.yaml': `version-${model.configure}`,
    'delete.yaml': `version-${model.delete}`,
  };
}
