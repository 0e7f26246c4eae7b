import type { Name } from '../../syntax/definitions.js';
import { isTosca2 } from '../../syntax/tree.js';
import { Reporter } from '../report.js';
import { isA, type Type } from './hierarchy.js';

// TOSCA 2.0 lets a refinement only narrow. Earlier versions are not held to that, as xOpera never checked it.

export function checkNarrows(
  name: Name,
  type: Type | undefined,
  inherited: Type | undefined,
  what: string,
  report: Reporter,
): void {
  if (!isTosca2(name) || !type || !inherited || type.broken || isA(type, inherited)) return;
  report.error(
    name,
    'bad-refinement',
    `${what} inherits the type ${inherited.name}, and ${type.name} does not derive from that.`,
  );
}

/** For a list such as `valid_source_node_types`. */
export function checkListNarrows(
  names: readonly Name[] | undefined,
  inherited: readonly Name[] | undefined,
  find: (name: Name) => Type | undefined,
  report: Reporter,
): void {
  const allowed =
    inherited?.filter(({ source }) => source.role !== 'built-in').flatMap((name) => find(name) ?? []) ?? [];
  for (const name of allowed.length > 0 ? (names ?? []).filter(isTosca2) : []) {
    const type = find(name);
    if (!type || type.broken || allowed.some((each) => isA(type, each))) continue;
    const message = `The inherited list allows only ${allowed.map((each) => each.name).join(' or ')}, and ${type.name} does not derive from that.`;
    report.error(name, 'bad-refinement', message);
  }
}
