import { reachable } from '../../graph/order.js';
import { findSlot, mapReads, readsOf, type Expression, type Read } from '../../model/expression.js';
import type { Field, Spec } from '../../model/topology.js';
import { cached } from '../../support/cached.js';
import { holdsSecrets } from '../../values/conform.js';

/**
 * A run-time value counts as changed when the node that is read was updated or replaced, which a substituted node never
 * is. So whoever reads such a property of one gets its expression in place of the read.
 */
export function readingThrough(specs: readonly Spec[]): (spec: Spec) => Spec {
  const fronts = new Set(
    specs.filter((spec) => spec.kind === 'node' && spec.role === 'substituted').map(({ id }) => id),
  );
  if (fronts.size === 0) return (spec) => spec;
  const byId = new Map(specs.map((spec) => [spec.id, spec]));
  const propertyOf = (read: Read): Field | undefined =>
    read.kind === 'property' ? findSlot(byId.get(read.instance)?.properties ?? [], read) : undefined;
  const sourcesOf = ({ expression }: Field): Field[] => readsOf(expression).flatMap((read) => propertyOf(read) ?? []);
  const readsAttribute = ({ expression }: Field): boolean =>
    readsOf(expression).some(({ kind }) => kind === 'attribute');

  const replacements = new Map<Field, Expression | undefined>();
  const replacementFor = (field: Field): Expression | undefined => {
    const sources = [...reachable(sourcesOf(field), sourcesOf)];
    // A cycle has been reported already.
    if (sources.includes(field) || ![field, ...sources].some(readsAttribute)) return undefined;
    const expression = mapReads(field.expression, replace);
    return holdsSecrets(field.schema) ? { kind: 'call', name: 'sensitive', args: [expression] } : expression;
  };
  const replace = (read: Read): Expression => {
    const field = fronts.has(read.instance) ? propertyOf(read) : undefined;
    return (field && cached(replacements, field, () => replacementFor(field))) ?? read;
  };
  const rewritten = (fields: readonly Field[]): Field[] =>
    fields.map((field) =>
      readsOf(field.expression).some((read) => replace(read) !== read)
        ? { ...field, expression: mapReads(field.expression, replace) }
        : field,
    );
  return (spec) => ({
    ...spec,
    properties: rewritten(spec.properties),
    attributes: rewritten(spec.attributes),
    operations: spec.operations.map((operation) => ({ ...operation, inputs: rewritten(operation.inputs) })),
  });
}
