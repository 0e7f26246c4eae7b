import type { Topology } from '../../../src/model/topology.js';

export const BARE = 'tosca_definitions_version: tosca_2_0\n';
export const SIMPLE = `${BARE}imports: [profile: "org.oasis-open.simple:2.0"]\n`;

/** A service template with these node templates, and with any further sections. */
export const service = (templates: string, sections = '') =>
  `\nservice_template: { node_templates: { ${templates} }${sections && `, ${sections}`} }\n`.replace(
    /(?<!^)\n(?!$)/g,
    '\n ',
  );

export const bindings = ({ relationships }: Topology) => relationships.map(({ id }) => id).join(' ');
