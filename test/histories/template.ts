// A model as the files of a project.
import { addressOf, countOf, machines, nameOf, wanted, type Model, type NodeModel } from './model.js';
import { SPELLINGS, type Spelling } from './spellings.js';

const valued = (values: object) => Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }]));
const implemented = (...names: string[]) => Object.fromEntries(names.map((name) => [name, 'op.yaml']));
const optional = { type: 'string', required: false };

function types({ call, normative, end, hostRange }: Spelling) {
  const inputs = valued({
    token: call('get_attribute', ['SELF', 'token']),
    ...Object.fromEntries(
      ['number', 'size', 'label', 'secret', 'key'].map((name) => [name, call('get_property', ['SELF', name])]),
    ),
  });
  const ends = valued({
    source: call('get_attribute', [...end('SOURCE'), 'token']),
    target: call('get_attribute', [...end('TARGET'), 'token']),
  });
  const container = normative('capabilities', 'Container');
  return {
    interface_types: {
      Manage: {
        derived_from: normative('interfaces', 'Root'),
        operations: { apply: {}, read: {}, check: {}, poke: {} },
      },
    },
    node_types: {
      Bare: {
        derived_from: normative('nodes', 'Root'),
        properties: {
          number: { type: 'integer' },
          size: { type: 'integer', metadata: { immutable: 'true' } },
          label: { type: 'integer' },
          secret: optional,
          key: optional,
        },
        attributes: { token: { type: 'string' }, url: { type: 'string' }, note: { type: 'string' } },
        capabilities: { slot: container },
      },
      Plain: {
        derived_from: 'Bare',
        metadata: { 'opera.refresh': 'Manage.read' },
        requirements: [
          { host: { capability: container, relationship: normative('relationships', 'HostedOn'), ...hostRange } },
        ],
        interfaces: {
          Standard: {
            inputs,
            operations: {
              ...implemented('create', 'start', 'stop'),
              configure: 'configure.yaml',
              delete: 'delete.yaml',
            },
          },
          Manage: { type: 'Manage', inputs, operations: implemented('apply', 'read', 'check', 'poke') },
        },
      },
      Mutable: { derived_from: 'Plain', metadata: { 'opera.update': 'Manage.apply' } },
      NestedPlain: { derived_from: 'Bare' },
      NestedMutable: { derived_from: 'Bare' },
      Existing: { derived_from: 'Bare' },
      Machine: {
        derived_from: normative('nodes', 'Compute'),
        properties: { size: { type: 'integer' } },
        attributes: { token: { type: 'string' }, url: { type: 'string' } },
      },
    },
    relationship_types: {
      Bound: {
        derived_from: normative('relationships', 'DependsOn'),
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
        derived_from: normative('relationships', 'DependsOn'),
        interfaces: { Configure: { operations: implemented('target_changed') } },
      },
    },
  };
}

const typeOf = ({ mutable }: NodeModel) => (mutable ? 'Mutable' : 'Plain');

function nodeTemplate(model: Model, node: NodeModel, spelling: Spelling) {
  const { number, size, label } = node;
  const { call } = spelling;
  const other = (slot: number | string) => model.nodes[+slot]!;
  if (node.form === 'external')
    return { type: 'Existing', directives: ['select'], node_filter: spelling.selecting(number) };
  const shared = {
    properties: {
      number,
      size,
      label,
      key: call('get_input', 'key'),
      ...(node.readsSecret && { secret: call('get_input', 'secret') }),
    },
    requirements: [
      ...(node.host === undefined ? [] : [{ host: spelling.host(nameOf(other(node.host))) }]),
      ...Object.entries(node.links).map(([slot, relationship]) => ({
        dependency: { node: nameOf(other(slot)), relationship, ...spelling.targets(countOf(model, other(slot))) },
      })),
    ],
  };
  const renamed = node.renamed && { 'opera.renamed_from': `n${number}` };
  if (node.form === 'machine') {
    const attributes = { token: `existing${number}`, url: 'fixed', private_address: addressOf(node) };
    return { type: 'Machine', metadata: { ...renamed }, properties: { size }, attributes };
  }
  if (node.form === 'nested')
    return { type: `Nested${typeOf(node)}`, directives: ['substitute'], metadata: { ...renamed }, ...shared };
  const reading =
    node.reads === undefined
      ? {}
      : { inputs: { peer: call('get_attribute', [...spelling.pathTo(model, node, other(node.reads)), 'url']) } };
  return {
    type: typeOf(node),
    metadata: {
      ...renamed,
      'opera.on_edit': node.onEdit,
      ...(node.ignoresLabel && { 'opera.ignore_changes': 'label' }),
      ...(node.retries && { 'opera.retries': 1, 'opera.retry_delay': '0s' }),
      ...(node.check && { 'opera.check': 'Manage.check' }),
      // Of at most three instances, 67% is at most two.
      ...(node.batch > 0 && { 'opera.batch': node.batch === 2 && node.number % 2 === 1 ? '67%' : node.batch }),
      ...(node.createsFirst && { 'opera.create_before_destroy': true }),
      ...(number === model.protects && { 'opera.protect': true }),
      ...(node.retain && { 'opera.retain': true }),
    },
    ...spelling.count(model, node),
    ...shared,
    interfaces: { Standard: { operations: { configure: reading } }, Manage: { operations: { apply: reading } } },
  };
}

function substitute(type: string, spelling: Spelling) {
  const names = ['number', 'size', 'label', 'key'];
  const { mappings, outputs } = spelling.mappings(names, ['token', 'url']);
  return {
    substitution_mappings: { node_type: `Nested${type}`, capabilities: { feature: ['inner', 'feature'] }, ...mappings },
    inputs: Object.fromEntries(names.map((name) => [name, name === 'key' ? optional : { type: 'integer' }])),
    node_templates: {
      inner: { type, properties: Object.fromEntries(names.map((name) => [name, spelling.call('get_input', name)])) },
    },
    outputs,
  };
}

/** Deploys the nodes in order, and then pokes the last. */
function deployWorkflow(model: Model) {
  const nodes = [...machines(model), ...wanted(model)];
  const steps = nodes.map((node, index) => [
    `up${node.number}`,
    {
      target: nameOf(node),
      activities: [{ delegate: 'deploy' }],
      on_success: nodes[index + 1] ? [`up${nodes[index + 1]!.number}`] : ['last'],
    },
  ]);
  const last = nodes.at(-1)!;
  const poke = last.form === 'plain' ? { call_operation: 'Manage.poke' } : { delegate: 'deploy' };
  return { steps: { ...Object.fromEntries(steps), last: { target: nameOf(last), activities: [poke] } } };
}

export function filesOf(model: Model): Record<string, string> {
  const spelling = SPELLINGS[model.spelling]!;
  const present = model.nodes.filter((node) => node.present);
  const nested = [...new Set(present.filter(({ form }) => form === 'nested').map(typeOf))];
  const pokable = present.filter(({ form }) => form === 'plain').map(nameOf);
  const trigger = { event: 'poke', action: [{ call_operation: 'Manage.poke' }] };
  const existing = model.nodes
    .filter(({ form }) => form === 'external')
    .map(({ number }) => [
      `existing${number}`,
      {
        type: 'Existing',
        properties: { number, size: 0, label: 0 },
        attributes: { token: `existing${number}`, url: 'fixed' },
      },
    ]);
  const fileOf = (topology: object, ...imports: string[]) => ({
    ...spelling.header,
    imports: ['types.yaml', ...imports],
    [spelling.topologyKey]: topology,
  });
  const service = {
    inputs: {
      secret: { type: 'string', metadata: { sensitive: true } },
      key: { type: 'string', metadata: { 'opera.ephemeral': true } },
    },
    node_templates: Object.fromEntries(present.map((node) => [nameOf(node), nodeTemplate(model, node, spelling)])),
    ...(pokable.length > 0 && {
      policies: [
        { watch: { type: spelling.normative('policies', 'Root'), targets: [pokable[0]], triggers: { poke: trigger } } },
      ],
    }),
    ...(model.hasWorkflow && { workflows: { deploy: deployWorkflow(model) } }),
  };
  const documents = {
    'types.yaml': { ...spelling.header, imports: spelling.imports, ...types(spelling) },
    'service.yaml': fileOf(service, ...nested.map((type) => `${type}.yaml`)),
    ...Object.fromEntries(nested.map((type) => [`${type}.yaml`, fileOf(substitute(type, spelling))])),
    ...(existing.length > 0 && { 'inventory.yaml': fileOf({ node_templates: Object.fromEntries(existing) }) }),
  };
  return {
    ...Object.fromEntries(Object.entries(documents).map(([name, document]) => [name, JSON.stringify(document)])),
    'configure.yaml': `version-${model.configure}`,
    'delete.yaml': `version-${model.delete}`,
  };
}
