import { isTosca2 } from '../../syntax/tree.js';
import type { TypeDefinition, TypeKind } from '../../syntax/type-definitions.js';

/** What the orchestrator makes of a type and of all that derive from it. `Standard` and `Configure` are the lifecycles. */
export type Role = 'hosting' | 'machine' | 'scaling' | 'bash' | 'python' | 'ansible' | 'Standard' | 'Configure';

const OF_NORMATIVE_TYPES: ReadonlyMap<string, Role> = new Map([
  ['tosca.nodes.Compute', 'machine'],
  ['tosca.capabilities.Scalable', 'scaling'],
  ['tosca.relationships.HostedOn', 'hosting'],
  ['tosca.artifacts.Implementation.Bash', 'bash'],
  ['tosca.artifacts.Implementation.Python', 'python'],
  ['tosca.interfaces.node.lifecycle.Standard', 'Standard'],
  ['tosca.interfaces.relationship.Configure', 'Configure'],
]);

/** TOSCA 2.0 has no normative types, so any profile's types get a role by their names. */
const BY_NAME: readonly (readonly [TypeKind, RegExp, Role])[] = [
  ['node', /^Compute$/, 'machine'],
  ['relationship', /^(?:HostedOn|ContainedBy)$/, 'hosting'],
  ['artifact', /(?:^|\.)Bash$/, 'bash'],
  ['artifact', /(?:^|\.)Python$/, 'python'],
  ['artifact', /(?:^|\.)Ansible$/, 'ansible'],
  ['interface', /(?:^|\.)Standard$/, 'Standard'],
  ['interface', /(?:^|\.)Configure$/, 'Configure'],
];

export function ownRoleOf({ kind, name }: TypeDefinition): Role | undefined {
  if (!isTosca2(name)) return OF_NORMATIVE_TYPES.get(name.text);
  return BY_NAME.find(([ofKind, pattern]) => ofKind === kind && pattern.test(name.text))?.[2];
}
