import type { TypeKind } from '../../syntax/definitions.js';

// The normative types of TOSCA 1.3, in its own grammar. A type's name is written without its kind's prefix, such as
// `tosca.nodes.`, and `Child < Parent` gives its parent where that is not the kind's `Root`.

export type Data = string | number | boolean | readonly Data[] | Body;
export interface Body {
  readonly [key: string]: Data;
}

const required = (type: string, more?: Body): Body => ({ type, ...more });
const optional = (type: string, more?: Body): Body => ({ type, required: false, ...more });
const atLeast = (bound: Data): Body => ({ constraints: [{ greater_or_equal: bound }] });
const oneOf = (...values: Data[]): Body => ({ constraints: [{ valid_values: values }] });
const only = (value: Data): Body => ({ default: value, constraints: [{ equal: value }] });
const each = (names: string, body: Body): Body => Object.fromEntries(names.split(' ').map((name) => [name, body]));
const texts = (names: string): Body => each(names, optional('string'));
const offers = (capability: string, more?: Body): Body => ({ type: `tosca.capabilities.${capability}`, ...more });
const hosts = (node: string): Body => ({ host: offers('Compute', { valid_source_types: [`tosca.nodes.${node}`] }) });
const pointsAt = (capability: string): Body => ({ valid_target_types: [`tosca.capabilities.${capability}`] });
const needs = (capability: string, relationship?: string, node?: string): Body => ({
  capability: `tosca.capabilities.${capability}`,
  ...(relationship ? { relationship: `tosca.relationships.${relationship}` } : {}),
  ...(node ? { node: `tosca.nodes.${node}` } : {}),
});
const hostedOn = (node: string): Body => ({ host: needs('Compute', 'HostedOn', node) });

const ANY_NUMBER = { occurrences: [0, 'UNBOUNDED'] };
const PORT_RANGE = { constraints: [{ in_range: [1, 65535] }] };
const SENSITIVE = { metadata: { sensitive: true } };
const OF_TEXT = { entry_schema: 'string' };
const IDENTITY = {
  ...each('tosca_id tosca_name', required('string')),
  state: required('string', { default: 'initial' }),
};
const SIZE = 'scalar-unit.size';
const CREDENTIAL = 'tosca.datatypes.Credential';
const PORT = 'tosca.datatypes.network.PortDef';

const data: Record<string, Body> = {
  Root: {},
  json: { derived_from: 'string' },
  xml: { derived_from: 'string' },
  Credential: {
    properties: {
      protocol: optional('string'),
      token_type: required('string', { default: 'password' }),
      token: required('string', SENSITIVE),
      keys: optional('map', { ...OF_TEXT, ...SENSITIVE }),
      user: optional('string'),
    },
  },
  TimeInterval: { properties: each('start_time end_time', required('timestamp')) },
  'network.NetworkInfo': { properties: { ...texts('network_name network_id'), addresses: optional('list', OF_TEXT) } },
  'network.PortInfo': {
    properties: { ...texts('port_name port_id network_id mac_address'), addresses: optional('list', OF_TEXT) },
  },
  'network.PortDef': { derived_from: 'integer', ...PORT_RANGE },
  'network.PortSpec': {
    properties: {
      protocol: required('string', { default: 'tcp', ...oneOf('udp', 'tcp', 'igmp') }),
      ...each('source target', optional(PORT)),
      ...each('source_range target_range', optional('range', PORT_RANGE)),
    },
  },
};

const artifact: Record<string, Body> = {
  Root: {},
  File: {},
  Deployment: {},
  'Deployment.Image < Deployment': {},
  'Deployment.Image.VM < Deployment.Image': {},
  Implementation: {},
  'Implementation.Bash < Implementation': { file_ext: ['sh'] },
  'Implementation.Python < Implementation': { file_ext: ['py'] },
  template: {},
};

const capability: Record<string, Body> = {
  Root: {},
  Node: {},
  // Until 1.2 these were Container's properties, and Compute's only since then. Here both have them.
  Container: {
    properties: {
      name: optional('string'),
      num_cpus: optional('integer', atLeast(1)),
      cpu_frequency: optional('scalar-unit.frequency', atLeast('0.1 GHz')),
      ...each('disk_size mem_size', optional(SIZE, atLeast('0 MB'))),
    },
  },
  'Compute < Container': {},
  Network: { properties: texts('name') },
  Storage: { properties: texts('name') },
  Endpoint: {
    properties: {
      protocol: required('string', { default: 'tcp' }),
      port: optional(PORT),
      secure: optional('boolean', { default: false }),
      ...texts('url_path port_name'),
      network_name: optional('string', { default: 'PRIVATE' }),
      initiator: optional('string', { default: 'source', ...oneOf('source', 'target', 'peer') }),
      ports: optional('map', { entry_schema: 'tosca.datatypes.network.PortSpec', constraints: [{ min_length: 1 }] }),
    },
    attributes: { ip_address: required('string') },
  },
  'Endpoint.Public < Endpoint': {
    properties: {
      network_name: required('string', only('PUBLIC')),
      floating: required('boolean', { default: false }),
      dns_name: optional('string'),
    },
  },
  'Endpoint.Admin < Endpoint': { properties: { secure: required('boolean', only(true)) } },
  'Endpoint.Database < Endpoint': {},
  Attachment: {},
  OperatingSystem: { properties: { ...texts('architecture type distribution'), version: optional('version') } },
  Scalable: {
    properties: {
      ...each('min_instances max_instances', required('integer', { default: 1 })),
      default_instances: optional('integer'),
    },
  },
  'network.Bindable < Node': {},
  'network.Linkable < Node': {},
};

const interfaces: Record<string, Body> = {
  Root: {},
  'node.lifecycle.Standard': each('create configure start stop delete', {}),
  'relationship.Configure': {
    ...each('pre_configure_source pre_configure_target post_configure_source post_configure_target', {}),
    ...each('add_target add_source target_changed remove_target remove_source', {}),
  },
};

const relationship: Record<string, Body> = {
  Root: { attributes: IDENTITY, interfaces: { Configure: { type: 'tosca.interfaces.relationship.Configure' } } },
  DependsOn: pointsAt('Node'),
  HostedOn: pointsAt('Container'),
  ConnectsTo: { ...pointsAt('Endpoint'), properties: { credential: optional(CREDENTIAL) } },
  AttachesTo: {
    ...pointsAt('Attachment'),
    properties: { location: required('string', { constraints: [{ min_length: 1 }] }), device: optional('string') },
    attributes: texts('device'),
  },
  'RoutesTo < ConnectsTo': pointsAt('Endpoint'),
  'network.LinksTo < DependsOn': pointsAt('network.Linkable'),
  'network.BindsTo < DependsOn': pointsAt('network.Bindable'),
};

const node: Record<string, Body> = {
  Root: {
    attributes: IDENTITY,
    capabilities: { feature: offers('Node') },
    requirements: [{ dependency: { ...needs('Node', 'DependsOn', 'Root'), ...ANY_NUMBER } }],
    interfaces: { Standard: { type: 'tosca.interfaces.node.lifecycle.Standard' } },
  },
  'Abstract.Compute': { capabilities: { host: offers('Compute') } },
  'Compute < Abstract.Compute': {
    attributes: {
      ...each('private_address public_address', required('string')),
      networks: required('map', { entry_schema: 'tosca.datatypes.network.NetworkInfo' }),
      ports: required('map', { entry_schema: 'tosca.datatypes.network.PortInfo' }),
    },
    capabilities: {
      ...hosts('SoftwareComponent'),
      os: offers('OperatingSystem'),
      endpoint: offers('Endpoint.Admin'),
      scalable: offers('Scalable'),
      binding: offers('network.Bindable'),
    },
    requirements: [{ local_storage: { ...needs('Attachment', 'AttachesTo', 'Storage.BlockStorage'), ...ANY_NUMBER } }],
  },
  SoftwareComponent: {
    properties: { component_version: optional('version'), admin_credential: optional(CREDENTIAL) },
    requirements: [hostedOn('Compute')],
  },
  'WebServer < SoftwareComponent': {
    capabilities: {
      data_endpoint: offers('Endpoint'),
      admin_endpoint: offers('Endpoint.Admin'),
      ...hosts('WebApplication'),
    },
  },
  WebApplication: {
    properties: texts('context_root'),
    capabilities: { app_endpoint: offers('Endpoint') },
    requirements: [hostedOn('WebServer')],
  },
  'DBMS < SoftwareComponent': {
    properties: { root_password: optional('string'), port: optional('integer') },
    capabilities: hosts('Database'),
  },
  Database: {
    properties: { name: required('string'), port: optional('integer'), ...texts('user password') },
    capabilities: { database_endpoint: offers('Endpoint.Database') },
    requirements: [hostedOn('DBMS')],
  },
  // `name` is optional because block storage had none before 1.2.
  'Abstract.Storage': {
    properties: { ...texts('name'), size: required(SIZE, { default: '0 MB', ...atLeast('0 MB') }) },
  },
  'Storage.ObjectStorage < Abstract.Storage': {
    properties: { name: required('string'), maxsize: optional(SIZE, atLeast('0 GB')) },
    capabilities: { storage_endpoint: offers('Endpoint') },
  },
  'Storage.BlockStorage < Abstract.Storage': {
    properties: { size: required(SIZE, { default: '1 MB', ...atLeast('1 MB') }), ...texts('volume_id snapshot_id') },
    capabilities: { attachment: offers('Attachment') },
  },
  'Container.Runtime < SoftwareComponent': {
    capabilities: { ...hosts('Container.Application'), scalable: offers('Scalable') },
  },
  // `storage` and `network` are optional because 1.0 has neither.
  'Container.Application': {
    requirements: [
      hostedOn('Container.Runtime'),
      { storage: { ...needs('Storage'), occurrences: [0, 1] } },
      { network: { ...needs('Endpoint'), occurrences: [0, 1] } },
    ],
  },
  LoadBalancer: {
    properties: texts('algorithm'),
    capabilities: { client: offers('Endpoint.Public', ANY_NUMBER) },
    requirements: [{ application: { ...needs('Endpoint', 'RoutesTo'), ...ANY_NUMBER } }],
  },
  'network.Network': {
    properties: {
      ip_version: optional('integer', { default: 4, ...oneOf(4, 6) }),
      ...texts('cidr start_ip end_ip gateway_ip network_name network_id segmentation_id network_type physical_network'),
      dhcp_enabled: optional('boolean', { default: true }),
    },
    attributes: texts('segmentation_id'),
    capabilities: { link: offers('network.Linkable') },
  },
  'network.Port': {
    properties: {
      ip_address: optional('string'),
      order: required('integer', { default: 0, ...atLeast(0) }),
      is_default: optional('boolean', { default: false }),
      ...texts('ip_range_start ip_range_end'),
    },
    attributes: texts('ip_address'),
    requirements: [
      { link: needs('network.Linkable', 'network.LinksTo') },
      { binding: needs('network.Bindable', 'network.BindsTo') },
    ],
  },
};

export const NORMATIVE_TYPES: readonly (readonly [TypeKind, prefix: string, Record<string, Body>])[] = [
  ['data', 'tosca.datatypes.', data],
  ['artifact', 'tosca.artifacts.', artifact],
  ['capability', 'tosca.capabilities.', capability],
  ['interface', 'tosca.interfaces.', interfaces],
  ['relationship', 'tosca.relationships.', relationship],
  ['node', 'tosca.nodes.', node],
  // Until 1.3, a group had the Standard interface.
  [
    'group',
    'tosca.groups.',
    { Root: { interfaces: { Standard: { type: 'tosca.interfaces.node.lifecycle.Standard' } } } },
  ],
  ['policy', 'tosca.policies.', { Root: {}, Placement: {}, Scaling: {}, Update: {}, Performance: {} }],
];
