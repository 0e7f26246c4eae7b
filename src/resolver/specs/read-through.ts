import { memoizeDeep } from '../../graph/memo.js';
import { reachable } from '../../graph/order.js';
import {
  UNSET,
  ephemeralsIn,
  findSlot,
  mapReads,
  readKey,
  readsOf,
  type Expression,
  type Read,
} from '../../model/expression.js';
import type { Field, Spec } from '../../model/topology.js';
import { cached } from '../../support/cached.js';
import { holdsSecrets } from '../../values/conform.js';

/**
 * A run-time value counts as changed when the node that is read was updated or replaced, which a substituted node never
 * is. And an ephemeral input is recorded nowhere, so it is out of reach once the node that is read has been deleted.
 * So whoever reads such a property of another instance gets its expression in place of the read.
 */
export function readingThrough(specs: readonly Spec[], hasEphemerals: boolean): (spec: Spec) => Spec {
  const fronts = new Set(
    specs.filter((spec) => spec.kind === 'node' && spec.role === 'substituted').map(({ id }) => id),
  );
  if (fronts.size === 0 && !hasEphemerals) return (spec) => spec;
  const byId = new Map(specs.map((spec) => [spec.id, spec]));
  const propertyOf = (read: Read): Field | undefined =>
    read.kind === 'property' ? findSlot(byId.get(read.instance)?.properties ?? [], read) : undefined;
  const sourcesOf = ({ expression }: Field): Field[] => readsOf(expression).flatMap((read) => propertyOf(read) ?? []);
  const readsAttribute = ({ expression }: Field): boolean =>
    readsOf(expression).some(({ kind }) => kind === 'attribute');

  const ephemeral = memoizeDeep<Read, boolean>(
    readKey,
    (read) => readsOf(propertyOf(read)?.expression ?? UNSET),
    (read): boolean => {
      const expression = propertyOf(read)?.expression ?? UNSET;
      return ephemeralsIn(expression).length > 0 || readsOf(expression).some((inner) => ephemeral(inner));
    },
  );

  const replacements = new Map<Field, Expression | undefined>();
  const replacementFor = (field: Field, isEphemeral: boolean): Expression | undefined => {
    const sources = [...reachable(sourcesOf(field), sourcesOf)];
    // A cycle has been reported already.
    if (sources.includes(field) || !(isEphemeral || [field, ...sources].some(readsAttribute))) return undefined;
    const expression = mapReads(field.expression, replace);
    return holdsSecrets(field.schema) ? { kind: 'call', name: 'sensitive', args: [expression] } : expression;
  };
  const replace = (read: Read): Expression => {
    const isEphemeral = hasEphemerals && ephemeral(read) === true;
    const field = isEphemeral || fronts.has(read.instance) ? propertyOf(read) : undefined;
    return (field && cached(replacements, field, () => replacementFor(field, isEphemeral))) ?? read;
  };
  return (spec) => {
    const replaceForeign = (read: Read): Expression =>
      read.instance === spec.id && !fronts.has(spec.id) ? read : replace(read);
    const rewritten = (fields: readonly Field[]): Field[] =>
      fields.map((field) =>
        readsOf(field.expression).some((read) => replaceForeign(read) !== read)
          ? { ...field, expression: mapReads(field.expression, replaceForeign) }
          : field,
      );
    return {
      ...spec,
      properties: rewritten(spec.properties),
      attributes: rewritten(spec.attributes),
      operations: spec.operations.map((operation) => ({ ...operation, inputs: rewritten(operation.inputs) })),
    };
  };
}
