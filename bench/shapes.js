// Work that could easily grow faster than its size: each is timed at one size and at ten times that.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { OPERA, scratch, time } from './measure.js';
import { DEPLOY, shown } from './rows.js';
import { HEADER } from './templates.js';

/**
 * @typedef {object} Shape
 * @property {string} work what is counted
 * @property {string} command with its flags
 * @property {number} size the larger one
 * @property {(size: number, version: number) => string} template deployed in version 0, and updated to version 1
 */

/** @type {(size: number, item: (index: number) => string) => string} */
const lines = (size, item) => Array.from({ length: size }, (_, index) => `${item(index)}\n`).join('');

const ROUTES = `relationship_types:
  Routes: { derived_from: tosca.relationships.DependsOn, interfaces: { Configure: { add_target: op.sh } } }
`;

/** @type {(definition: string, member: (name: string) => string) => Shape['template']} */
const collection = (definition, member) => (size, version) => `${HEADER}data_types:
  Rule: { properties: { name: { type: string }, allows: { type: boolean, default: true } } }
node_types:
  Holder:
    metadata: { opera.update: Standard.create }
    properties: { members: { ${definition} } }
    interfaces: { Standard: { create: op.sh } }
topology_template:
  node_templates:
    holder:
      type: Holder
      properties:
        members:
${lines(size, (index) => `          ${member(`m${version === 0 ? index : size - index}${index % 10 === 0 ? `v${version}` : ''}`)}`)}`;

/** @type {(implementation: string, metadata?: string) => Shape['template']} */
const readers =
  (implementation, metadata = '') =>
  (size, version) => `${HEADER}node_types:
  Front: { metadata: { opera.update: Standard.create }, properties: { all: { type: list, entry_schema: string } }, interfaces: { Standard: { create: op.sh } } }
  Link:
    metadata: { ${metadata} }
    properties: { given: { type: string } }
    attributes: { told: { type: string, default: nothing } }
    interfaces: { Standard: { create: { ${implementation} } } }
topology_template:
  node_templates:
${lines(size, (index) => {
  const given =
    index === 0 ? `v${version}` : `{ get_attribute: [n${index - 1}, ${implementation ? 'told' : 'given'}] }`;
  return `    n${index}: { type: Link, properties: { given: ${given} }, requirements: [${index === 0 ? '' : `dependency: n${index - 1}`}] }`;
})}`;

/** @type {(isBatched: boolean) => Shape['template']} */
const relays = (isBatched) => (size, version) => `${HEADER}node_types:
  Relay:
    metadata: { opera.update: Standard.create, opera.batch: 1 }
    properties: { given: { type: string } }
    interfaces: { Standard: { create: { implementation: op.sh, inputs: { seen: { value: { get_property: [SELF, given] } } } } } }
topology_template:
  node_templates:
${lines(size, (index) => {
  const read = `{ get_attribute: [n${index - 1}, given] }`;
  const given = index === 0 ? `v${version}` : isBatched ? `{ token: [{ join: [${read}, /] }, /, 0] }` : read;
  const required = index === 0 ? '' : `dependency: n${index - 1}`;
  return `    n${index}: { type: Relay, instance_count: ${isBatched ? 2 : 1}, properties: { given: ${given} }, requirements: [${required}] }`;
})}`;

/** @type {(metadata?: string) => Shape['template']} */
const readersWithFront = (metadata) => (size, version) => `${readers('', metadata)(size, version)}    front:
      type: Front
      requirements:
${lines(size, (index) => `        - dependency: n${index}`)}      properties:
        all:
${lines(size, (index) => `          - { get_attribute: [n${index}, given] }`)}`;

/** @type {Shape['template']} */
const readersWithNeighbours = (size, version) =>
  readers('')(size, version) +
  lines(size - 1, (index) => {
    const required = `[dependency: n${index}, dependency: n${size - 1}]`;
    return `    x${index}: { type: Link, properties: { given: { get_attribute: [n${index}, given] } }, requirements: ${required} }`;
  });

/** @type {Shape['template']} */
const rollouts = (size, version) => `${HEADER}node_types:
  Member: { metadata: { opera.batch: 1 }, properties: { release: { type: integer } } }
topology_template:
  node_templates:
${lines(size, (index) => `    n${index}: { type: Member, instance_count: 2, properties: { release: ${version} } }`)}`;

/** @type {Shape['template']} */
const rolloutsWithFront = (size, version) => `${rollouts(size, version)}    front:
      type: tosca.nodes.Root
      metadata: { opera.update: Standard.create }
      interfaces: { Standard: { create: op.sh } }
      requirements:
${lines(size, (index) => `        - dependency: n${index}`)}`;

/** @type {(isChain: boolean) => Shape['template']} */
const rolloutsUnderMark = (isChain) => (size, version) => {
  const routes = (/** @type {number} */ index) => `dependency: { node: n${index}, relationship: Routes }`;
  const release = `properties: { release: ${version} }`;
  return `${HEADER}node_types:
  Released: { properties: { release: { type: integer } } }
  Member: { derived_from: Released, metadata: { opera.batch: 1 } }
${ROUTES}topology_template:
  node_templates:
${lines(size, (index) => `    n${index}: { type: Member, instance_count: 2, ${release}, requirements: [${isChain && index > 0 ? routes(index - 1) : ''}] }`)}    top: { type: Released, metadata: { opera.create_before_destroy: true }, ${release}, requirements: [dependency: front] }
    front:
      type: Released
      ${release}
      requirements:
${lines(isChain ? 1 : size, (index) => `        - ${routes(size - 1 - index)}`)}`;
};

/** @type {Shape['template']} */
const keptWithFront = (size, version) => `${readers('')(size, version)}${lines(size, (index) => {
  const first = `{ token: [{ concat: [same/, { get_attribute: [n${index}, given] }] }, /, 0] }`;
  return `    x${index}: { type: Link, properties: { given: ${first} }, requirements: [dependency: n${index}] }`;
})}    front:
      type: Front
      properties:
        all:
${lines(size, (index) => `          - { get_attribute: [x${index}, told] }`)}`;

/** @type {Shape['template']} */
const filtered = (size) => `tosca_definitions_version: tosca_2_0
capability_types: { Slot: {} }
relationship_types: { Uses: {} }
node_types:
  Host: { properties: { name: { type: string } }, capabilities: { slot: Slot } }
  User: { requirements: [uses: { capability: Slot, relationship: Uses }] }
service_template:
  node_templates:
${lines(size, (index) => {
  const filter = `{ $equal: [{ $get_property: [SELF, TARGET, name] }, h${index}] }`;
  return `    h${index}: { type: Host, properties: { name: h${index} } }
    u${index}: { type: User, requirements: [uses: { node_filter: ${filter} }] }`;
})}`;

/** @type {Shape['template']} */
const readerOfAll = (size, version) => `${HEADER}node_types:
  Member: { properties: { name: { type: string } } }
  Front:
    properties: { members: { type: list, entry_schema: string } }
    interfaces: { Standard: { create: op.sh } }
topology_template:
  node_templates:
${lines(size, (index) => `    n${index}: { type: Member, properties: { name: m${index}v${version} } }`)}    front:
      type: Front
      properties:
        members:
${lines(size, (index) => `          - { get_attribute: [n${index}, name] }`)}`;

/** @type {Shape['template']} */
const batched = (size, version) => `${HEADER}node_types:
  Member:
    metadata: { opera.batch: 1, opera.create_before_destroy: true }
    properties: { release: { type: integer } }
${ROUTES}topology_template:
  node_templates:
    member: { type: Member, instance_count: ${size}, properties: { release: ${version} } }
    front: { type: tosca.nodes.Root, requirements: [dependency: { node: member, relationship: Routes }] }
`;

/** @type {Record<string, Shape>} */
const SHAPES = {
  set: {
    command: 'plan',
    work: 'members of an unordered list',
    size: 20_000,
    template: collection(
      'type: list, entry_schema: Rule, metadata: { unordered: true }',
      (name) => `- { name: ${name} }`,
    ),
  },
  map: {
    command: 'plan',
    work: 'entries of a map',
    size: 20_000,
    template: collection('type: map, entry_schema: string', (name) => `${name}: some`),
  },
  fan: { command: 'update', work: 'nodes that one node reads', size: 5000, template: readerOfAll },
  reads: {
    command: 'update',
    work: 'nodes that each read an attribute of the one before',
    size: 5000,
    template: readers(''),
  },
  reports: {
    command: 'update',
    work: 'nodes that each pass on what the one before reported',
    size: 1000,
    template: readers(
      'implementation: op.sh, inputs: { given: { value: { get_property: [SELF, given] } } }',
      'opera.update: Standard.create',
    ),
  },
  relays: {
    command: 'update',
    work: 'nodes that each give a script the value of the first',
    size: 3000,
    template: relays(false),
  },
  targeted: {
    command: 'update --target last',
    work: 'such nodes, under --target',
    size: 2000,
    template: (size, version) =>
      `${readers('')(size, version)}    last: { type: tosca.nodes.Root, requirements: [dependency: n${size - 1}] }\n`,
  },
  front: {
    command: 'update',
    work: 'such nodes, and one that needs them all',
    size: 2000,
    template: readersWithFront(),
  },
  successors: {
    command: 'update',
    work: 'such nodes, each created before it is destroyed',
    size: 2000,
    template: readers('', 'opera.create_before_destroy: true'),
  },
  'successors-front': {
    command: 'update',
    work: 'such nodes, each created before it is destroyed, and one that needs them all',
    size: 2000,
    template: readersWithFront('opera.create_before_destroy: true'),
  },
  beside: {
    command: 'update',
    work: 'such nodes, each with a reader that needs the last one too',
    size: 2000,
    template: readersWithNeighbours,
  },
  kept: {
    command: 'update',
    work: 'such nodes, each with a reader that is kept, and one node that reads all of those',
    size: 2000,
    template: keptWithFront,
  },
  rollouts: { command: 'update', work: 'templates, each rolled out in batches', size: 2000, template: rollouts },
  'rollouts-front': {
    command: 'update',
    work: 'such templates, behind one node that follows every batch',
    size: 1000,
    template: rolloutsWithFront,
  },
  'marked-front': {
    command: 'update',
    work: 'such templates, behind one node that is passed the create-before-destroy mark',
    size: 1000,
    template: rolloutsUnderMark(false),
  },
  'marked-chain': {
    command: 'update',
    work: 'such templates, in a chain that passes the mark on',
    size: 1000,
    template: rolloutsUnderMark(true),
  },
  'relays-batched': {
    command: 'update',
    work: 'such templates, in a chain that passes a value on',
    size: 1000,
    template: relays(true),
  },
  filters: { command: 'plan', work: 'TOSCA 2.0 filters, each for another node', size: 5000, template: filtered },
  batches: {
    command: 'update',
    work: 'instances, replaced one at a time behind one node',
    size: 1000,
    template: batched,
  },
};

/**
 * @param {Shape} shape
 * @returns {import('./rows.js').Row[]}
 */
function measure({ command, work, size, template }) {
  const [few, many] = [size / 10, size].map((count) => {
    const folder = scratch({
      'op.sh': '[ -z "${given-}" ] || echo "told=$given" >>"$OPERA_OUTPUTS"\n',
      'service.yaml': template(count, 0),
    });
    const deployed = time([...OPERA, ...DEPLOY], folder).seconds;
    writeFileSync(join(folder, 'service.yaml'), template(count, 1));
    return [deployed, time([...OPERA, ...command.split(' ')], folder).seconds];
  });
  return ['deploy', command.split(' ')[0]].map((name, index) => {
    const [small = NaN, large = NaN] = [few?.[index], many?.[index]];
    return {
      work: `${name} ${size.toLocaleString('en')} ${work}`,
      ours: shown(large),
      against: `${shown(small)}, a tenth of them`,
      result: `${(large / small).toFixed(1)}x as long`,
      target: '12x at most',
      met: large / small <= 12,
    };
  });
}

/** @type {import('./rows.js').Benchmarks} */
export const GROWTH = Object.fromEntries(Object.entries(SHAPES).map(([name, shape]) => [name, () => measure(shape)]));
