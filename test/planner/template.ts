const TYPES = `
tosca_definitions_version: tosca_simple_yaml_1_3
data_types:
  Disk:
    properties:
      device: { type: string, metadata: { immutable: "true" } }
      label: { type: string, required: false }
      serial: { type: string, required: false, metadata: { computed: "true" } }
      key: { type: string, required: false, metadata: { sensitive: "true" } }
      cache: { type: string, default: none }
interface_types:
  Manage: { derived_from: tosca.interfaces.Root, operations: { apply: {}, read: {} } }
node_types:
  Plain:
    derived_from: tosca.nodes.Root
    metadata: { opera.refresh: Manage.read }
    properties:
      port: { type: integer, default: 80, metadata: { immutable: "true" } }
      mode: { type: string, required: false }
      memory: { type: scalar-unit.size, required: false }
      zones: { type: list, entry_schema: string, required: false, metadata: { unordered: "true" } }
      tags: { type: map, entry_schema: string, required: false }
      disk: { type: Disk, required: false }
      mounts: { type: list, entry_schema: Disk, required: false, metadata: { unordered: "true" } }
      disks: { type: list, entry_schema: Disk, required: false }
    attributes:
      url: { type: string }
      note: { type: string }
    capabilities:
      slot: tosca.capabilities.Compute
    requirements:
      - host: { capability: tosca.capabilities.Compute, relationship: tosca.relationships.HostedOn, occurrences: [0, 1] }
    interfaces:
      Standard:
        inputs:
          mode: { value: { get_property: [SELF, mode] } }
          zones: { value: { get_property: [SELF, zones] } }
          disk: { value: { get_property: [SELF, disk] } }
          port: { value: { get_property: [SELF, port] } }
        operations: { create: op.yaml, delete: op.yaml }
      Manage: { type: Manage, operations: { apply: op.yaml, read: op.yaml } }
  Mutable: { derived_from: Plain, metadata: { opera.update: Manage.apply } }
  Scalable: { derived_from: Plain, capabilities: { scalable: tosca.capabilities.Scalable } }
  Full:
    derived_from: Plain
    interfaces: { Standard: { operations: { configure: op.yaml, start: op.yaml, stop: op.yaml } } }
relationship_types:
  Bound:
    derived_from: tosca.relationships.DependsOn
    properties: { weight: { type: integer, default: 1 } }
    interfaces: { Configure: { operations: { add_target: op.yaml, remove_target: op.yaml } } }
  Watching:
    derived_from: tosca.relationships.DependsOn
    interfaces: { Configure: { operations: { target_changed: op.yaml } } }
  Everything:
    derived_from: Bound
    interfaces:
      Configure:
        operations:
          pre_configure_source: op.yaml
          pre_configure_target: op.yaml
          post_configure_source: op.yaml
          post_configure_target: op.yaml
          add_source: op.yaml
          remove_source: op.yaml
`;

/** A template from node templates written as `name: Type, key: value, …`. */
export function template(nodes: readonly string[]): string {
  const lines = nodes.map((node) => node.replace(/^(\w+): (.*)$/s, '    $1: { type: $2 }'));
  return `${TYPES}topology_template:\n  node_templates:\n${lines.join('\n')}\n`;
}

export const props = (text: string) => `properties: { ${text} }`;
export const needs = (node: string, relationship = 'DependsOn') =>
  `requirements: [dependency: { node: ${node}, relationship: ${relationship} }]`;
export const hostedOn = (node: string) => `requirements: [host: ${node}]`;
export const operation = (name: string, body: string) =>
  `interfaces: { Standard: { operations: { ${name}: ${body} } } }`;
export const input = (value: string, name = 'create') => operation(name, `{ inputs: { peer: ${value} } }`);
export const urlOf = (node: string) => `{ get_attribute: [${node}, url] }`;
