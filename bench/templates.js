// The topologies that the benchmark runs.

export const HEADER = 'tosca_definitions_version: tosca_simple_yaml_1_3\n';
const LAYER_WIDTH = 10;

/** @typedef {'chain' | 'diamonds'} Shape */

/**
 * Nodes without operations. In a chain each requires the one before; in diamonds, two of the layer before.
 * @param {Shape} shape
 * @param {number} count
 * @returns {string}
 */
export function graph(shape, count) {
  const nodes = Array.from({ length: count }, (_, index) => {
    const layerBefore = index - (index % LAYER_WIDTH) - LAYER_WIDTH;
    const required = shape === 'chain' ? [index - 1] : [index - LAYER_WIDTH, layerBefore + ((index + 1) % LAYER_WIDTH)];
    const requirements = required.filter((other) => other >= 0).map((other) => `        - dependency: n${other}\n`);
    const section = requirements.length > 0 ? `      requirements:\n${requirements.join('')}` : '';
    return `    n${index}:\n      type: Thing\n      properties:\n        size: ${index}\n${section}`;
  });
  return `${HEADER}node_types:
  Thing:
    derived_from: tosca.nodes.Root
    properties:
      size: { type: integer }
topology_template:
  node_templates:
${nodes.join('')}`;
}

/**
 * Nodes whose `create` is `implementation`, hosted on a machine if `address` is given.
 * @param {{ count: number, implementation: string, folder: string, address?: string, changed?: number }} options
 * @returns {string}
 */
export function workers({ count, implementation, folder, address, changed }) {
  const hosting = address ? ', requirements: [host: machine]' : '';
  const nodes = Array.from(
    { length: count },
    (_, index) =>
      `    n${index}: { type: Worker, properties: { size: ${index === changed ? -1 : index} }${hosting} }\n`,
  );
  const machine = address
    ? `    machine: { type: tosca.nodes.Compute, attributes: { public_address: ${address} } }\n`
    : '';
  return `${HEADER}node_types:
  Worker:
    derived_from: ${address ? 'tosca.nodes.SoftwareComponent' : 'tosca.nodes.Root'}
    properties:
      size: { type: integer }
    attributes:
      url: { type: string }
    interfaces:
      Standard:
        inputs:
          who: { type: string, value: { get_attribute: [SELF, tosca_id] } }
          folder: { type: string, value: ${JSON.stringify(folder)} }
        operations:
          create: ${implementation}
topology_template:
  node_templates:
${machine}${nodes.join('')}`;
}

/**
 * The same topology in TOSCA 2.0. It is enough for what `workers` writes.
 * @param {string} template
 * @returns {string}
 */
export function inTosca2(template) {
  return template
    .replace(HEADER, 'tosca_definitions_version: tosca_2_0\nimports: [profile: "org.oasis-open.simple:2.0"]\n')
    .replace('topology_template', 'service_template')
    .replaceAll('tosca.nodes.', '')
    .replaceAll('{ get_', '{ $get_');
}
