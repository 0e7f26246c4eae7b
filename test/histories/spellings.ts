// The parts of a model that TOSCA 1.3 and TOSCA 2.0 spell differently.
import { countOf, nameOf, type Model, type NodeModel } from './model.js';

export interface Spelling {
  readonly header: object;
  readonly imports: readonly object[];
  readonly topologyKey: string;
  readonly hostRange: object;
  call(name: string, args: unknown): object;
  normative(kind: string, name: string): string;
  end(keyword: string): string[];
  selecting(number: number): object;
  count(model: Model, node: NodeModel): object;
  host(name: string): unknown;
  targets(count: number): object;
  /** The path to the instances of `producer` that `reader` reads. */
  pathTo(model: Model, reader: NodeModel, producer: NodeModel): unknown[];
  /** What a substituting topology needs to pass these properties in and these attributes out. */
  mappings(properties: string[], attributes: string[]): { mappings: object; outputs?: object };
}

const each = (names: string[], value: (name: string) => unknown) =>
  Object.fromEntries(names.map((name) => [name, value(name)]));

const TOSCA_1_3: Spelling = {
  header: { tosca_definitions_version: 'tosca_simple_yaml_1_3' },
  imports: [],
  topologyKey: 'topology_template',
  hostRange: { occurrences: [0, 1] },
  call: (name, args) => ({ [name]: args }),
  normative: (kind, name) => `tosca.${kind}.${name}`,
  end: (keyword) => [keyword],
  selecting: (number) => ({ properties: [{ number: [{ equal: number }] }] }),
  count: (_, { host, count }) => (host === undefined && count > 1 ? { instance_count: count } : {}),
  host: (name) => name,
  targets: () => ({}),
  pathTo: (_, __, producer) => [nameOf(producer)],
  mappings: (_, attributes) => ({
    mappings: {
      requirements: { dependency: ['inner', 'dependency'] },
      attributes: each(attributes, (name) => ['inner', name]),
    },
  }),
};

const isOn = (model: Model, { host }: NodeModel, other: NodeModel): boolean =>
  host !== undefined && (host === other.number || isOn(model, model.nodes[host]!, other));

const TOSCA_2_0: Spelling = {
  header: { tosca_definitions_version: 'tosca_2_0' },
  imports: [{ profile: 'org.oasis-open.simple:2.0' }],
  topologyKey: 'service_template',
  hostRange: { count_range: [0, 1] },
  call: (name, args) => ({ [`$${name}`]: args }),
  normative: (_, name) => name,
  end: (keyword) => ['SELF', keyword],
  selecting: (number) => ({ $equal: [{ $get_property: ['SELF', 'number'] }, number] }),
  count: (model, node) => ({ count: countOf(model, node) }),
  host: (name) => [name, '$node_index'],
  targets: (count) => ({ count }),
  pathTo(model, reader, producer) {
    const isPaired =
      !(producer.number in reader.links) && (isOn(model, reader, producer) || producer.host === reader.number);
    return countOf(model, producer) === 1 ? [nameOf(producer)] : [nameOf(producer), isPaired ? '$node_index' : 'ALL'];
  },
  mappings: (properties, attributes) => ({
    mappings: {
      requirements: [{ dependency: ['inner', 'dependency'] }],
      properties: each(properties, String),
      attributes: each(attributes, String),
    },
    outputs: each(attributes, (name) => ({ value: { $get_attribute: ['inner', name] } })),
  }),
};

export const SPELLINGS = [TOSCA_1_3, TOSCA_2_0];
