import { warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { NodeSpec, Spec } from '../model/topology.js';
import { isBegun, type Records } from '../records/record.js';
import { groupBy } from '../support/group-by.js';
import { meaningOf } from '../values/meaning.js';
import type { Change } from './change.js';
import { asDeclared } from './compare/declared.js';

/** Suggests `opera.renamed_from` where one template goes and another of the same type and properties comes. */
export function likelyRenames(changes: readonly Change[], records: Records, wanted: readonly NodeSpec[]): Diagnostic[] {
  const idsOf = (...actions: Change['action'][]): Set<string> =>
    new Set(
      changes.flatMap((change) => (actions.includes(change.action) && change.kind === 'node' ? [change.id] : [])),
    );
  const [forgotten, deleted, created] = [idsOf('forget'), idsOf('delete', 'forget'), idsOf('create')];
  if (deleted.size === 0 || created.size === 0) return [];

  const deployed = [...records.values()].filter(isBegun).map(({ spec }) => spec);
  const onlyIn = (specs: readonly Spec[], ids: ReadonlySet<string>, others: readonly Spec[]): Spec[] => {
    const names = new Set(others.map(({ name }) => name));
    const found = specs.filter(({ id, name }) => ids.has(id) && !names.has(name));
    return [...groupBy(found, ({ name }) => name).values()].map(([first]) => first!);
  };
  const leaving = groupBy(onlyIn(deployed, deleted, wanted), likenessOf);
  return onlyIn(wanted, created, deployed).flatMap((spec) => {
    const former = leaving.get(likenessOf(spec))?.shift();
    if (!former) return [];
    const message = `${former.name} is ${forgotten.has(former.id) ? 'forgotten' : 'deleted'}, and ${spec.name} is created with the same type and properties`;
    const hint = `If it was renamed, keep it: give ${spec.name} the metadata 'opera.renamed_from: ${ownName(former)}'.`;
    return [warning('likely-rename', message, hint)];
  });
}

const ownName = ({ name }: Spec): string => name.slice(name.lastIndexOf('/') + 1);

/** A rename stays within one topology, so the names of the substituted nodes around it count. */
function likenessOf(spec: Spec): string {
  const properties = spec.properties.map(({ capability, name, expression, schema }) =>
    JSON.stringify([capability, name, meaningOf(asDeclared(expression), schema)]),
  );
  return JSON.stringify([spec.name.slice(0, -ownName(spec).length), spec.type, properties.sort()]);
}
