import { suggest } from '../../diagnostics/suggest.js';
import { satisfies, violation } from '../../functions/constraints.js';
import { constraint } from '../../model/clauses.js';
import type { Expression } from '../../model/expression.js';
import { cached } from '../../support/cached.js';
import type { ConstraintClause, Filter, NodeFilter, PropertyFilter } from '../../syntax/definitions.js';
import { ANY, type Schema } from '../../values/schema.js';
import {
  newBindingCache,
  type Context,
  type Instance,
  type Link,
  type SlotKind,
  type TopologyScope,
} from '../context.js';
import { bindPredicate } from '../expressions/bind.js';
import { readableDeclaration, readableNames, slotName } from '../expressions/slots.js';
import { readClause } from '../types/clauses.js';
import { isA } from '../types/hierarchy.js';
import type { DeclaredValues } from './declared.js';

/** Says why a candidate fails a filter, worded to follow its name. Unset if it passes. */
export type FilterTest = (filter: Filter, candidate: Instance, link?: Link) => string | undefined;

/** A clause as a boolean expression over values of one type. Unset if it cannot. */
export type ConstraintReader = (clause: ConstraintClause, schema: Schema) => Expression | undefined;

/** Operands may call functions, in which `SELF` is `asker`. */
export function constraintReader(asker: Instance, values: DeclaredValues, { report }: Context): ConstraintReader {
  const constraints = new Map<ConstraintClause, Map<Schema, Expression | undefined>>();
  return (clause, schema) =>
    cached(
      cached(constraints, clause, () => new Map()),
      schema,
      () => {
        const read = readClause(clause, schema, (call) => values.value(call, ANY, 'the operand', asker), report);
        return read && constraint(read);
      },
    );
}

/** Wording a miss costs far more than finding it, so a search asks only for the `verdict`. */
export function filterTest(
  asker: Instance,
  values: DeclaredValues,
  context: Context,
  wanted: 'verdict' | 'reason',
  nextIndex?: () => number,
): FilterTest {
  const testFields = fieldsTest(constraintReader(asker, values, context), values, context, wanted);
  return (filter, candidate, link) => {
    if (filter.kind === 'fields') return testFields(filter, candidate);
    const miss = values.missOf(
      filter,
      (filter.self === 'relationship' && link) || candidate,
      asker.entity.scope,
      nextIndex?.(),
    );
    return miss && (wanted === 'reason' ? miss() : 'fails the filter');
  };
}

/** A predicate's own faults show even if there is no candidate to test. */
export function checkFilter(filter: Filter | undefined, scope: TopologyScope, context: Context): void {
  if (filter?.kind === 'predicate')
    bindPredicate(filter.span, { context: { ...context, bindingCache: newBindingCache() }, scope, self: 'any' });
}

function fieldsTest(
  constraintFor: ConstraintReader,
  values: DeclaredValues,
  { types }: Context,
  wanted: 'verdict' | 'reason',
): (filter: NodeFilter, candidate: Instance) => string | undefined {
  const missOf = (
    candidate: Instance,
    kind: SlotKind,
    filter: PropertyFilter,
    capability?: string,
  ): string | undefined => {
    const slot = { name: filter.name.text, capability };
    const declaration = readableDeclaration(candidate.entity, kind, slot);
    if (!declaration) {
      const hint = wanted === 'reason' && suggest(slot.name, readableNames(candidate.entity, kind, capability));
      return `has no ${kind} '${slotName(slot)}'${hint ? ` (${hint})` : ''}`;
    }
    const value = values.slot(candidate, kind, slot);
    if (!value || value.kind === 'null') return `declares no value for '${slotName(slot)}'`;
    return firstOf(filter.constraints, (clause) => {
      const test = constraintFor(clause, declaration.schema);
      if (!test) return `cannot be compared on '${slotName(slot)}'`;
      if (wanted === 'verdict') return satisfies(value, declaration.schema, test) ? undefined : 'fails the filter';
      const problem = violation(value, declaration.schema, test);
      return problem && `fails the filter: '${slotName(slot)}' ${problem}`;
    });
  };
  const missIn = (
    candidate: Instance,
    part: Pick<NodeFilter, 'properties' | 'attributes'>,
    capability?: string,
  ): string | undefined =>
    firstOf(part.properties, (each) => missOf(candidate, 'property', each, capability)) ??
    firstOf(part.attributes, (each) => missOf(candidate, 'attribute', each, capability));

  return (filter, candidate) =>
    missIn(candidate, filter) ??
    firstOf(filter.capabilities, (part) => {
      const all = candidate.entity.shape.capabilities;
      const type = all.has(part.name.text) ? undefined : types.hierarchy.find('capability', part.name);
      const meant = [...all.values()].filter((each) => (type ? isA(each.type, type) : each.name === part.name.text));
      const misses = meant.map(({ name }) => missIn(candidate, part, name));
      return misses.includes(undefined) ? undefined : (misses[0] ?? `has no capability '${part.name.text}'`);
    });
}

export function firstOf<Item, Result>(
  items: Iterable<Item>,
  test: (item: Item) => Result | undefined,
): Result | undefined {
  for (const item of items) {
    const result = test(item);
    if (result !== undefined) return result;
  }
  return undefined;
}
