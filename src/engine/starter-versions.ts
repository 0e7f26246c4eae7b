import grammar1 from '../../schemas/tosca-1.3.json' with { type: 'json' };
import grammar2 from '../../schemas/tosca-2.0.json' with { type: 'json' };

/** What the starter templates spell differently in each version of TOSCA. */
export interface StarterVersion {
  /** The file that gives editors their completion, and its text. */
  readonly schemaCopy: () => [string, string];
  readonly header: string;
  readonly topologyKey: string;
  /** What a function's name starts with. */
  readonly sigil: string;
  readonly normative: (kind: string, name: string) => string;
}

function version(name: string, grammar: object, declaration: string): Pick<StarterVersion, 'schemaCopy' | 'header'> {
  const file = `tosca-${name}.schema.json`;
  return {
    schemaCopy: () => [file, `${JSON.stringify(grammar, null, 2)}\n`],
    header: `# yaml-language-server: $schema=./${file}\ntosca_definitions_version: ${declaration}`,
  };
}

export const STARTER_VERSIONS = {
  '1.3': {
    ...version('1.3', grammar1, 'tosca_simple_yaml_1_3'),
    topologyKey: 'topology_template',
    sigil: '',
    normative: (kind, name) => `tosca.${kind}.${name}`,
  },
  '2.0': {
    ...version('2.0', grammar2, 'tosca_2_0\n\nimports:\n  - profile: org.oasis-open.simple:2.0'),
    topologyKey: 'service_template',
    sigil: '$',
    normative: (_, name) => name,
  },
} satisfies Record<string, StarterVersion>;
