import type { CallOf, ExpressionOf, Read, Slot } from '../values/expression.js';
import type { Schema } from '../values/schema.js';
import type { Value } from '../values/value.js';

export type { Read, Slot };

export type Call = CallOf<Schema>;

/**
 * A value with its names bound: inputs, artifacts, policies and keywords such as `SELF` are already resolved.
 * Reads stay, because a plan weighs a change by where the value came from.
 */
export type Expression = ExpressionOf<Schema>;

export type Ephemeral = Extract<Expression, { kind: 'ephemeral' }>;

export const UNSET: Expression = { kind: 'unset' };

export function literal(value: Value | undefined): Expression {
  return value === undefined ? UNSET : { kind: 'literal', value };
}

export function findSlot<Item extends Slot>(items: readonly Item[], slot: Slot): Item | undefined {
  return items.find((item) => item.name === slot.name && item.capability === slot.capability);
}

export function readKey(read: Read): string {
  return `${read.kind}\0${read.instance}\0${read.capability ?? ''}\0${read.name}`;
}

export function readsOf(expression: Expression): Read[] {
  switch (expression.kind) {
    case 'property':
    case 'attribute':
      return [expression];
    case 'list':
      return expression.items.flatMap(readsOf);
    case 'map':
      return expression.entries.flatMap(([, child]) => readsOf(child));
    case 'call':
      return expression.args.flatMap(readsOf);
    default:
      return [];
  }
}

export function ephemeralsIn(expression: Expression): Ephemeral[] {
  const found: Ephemeral[] = [];
  mapLeaves(expression, (leaf) => (leaf.kind === 'ephemeral' && found.push(leaf), leaf));
  return found;
}

export function mapReads(expression: Expression, replace: (read: Read) => Expression): Expression {
  return mapLeaves(expression, (leaf) =>
    leaf.kind === 'property' || leaf.kind === 'attribute' ? replace(leaf) : leaf,
  );
}

export function mapLeaves(expression: Expression, replace: (leaf: Expression) => Expression): Expression {
  const inner = (child: Expression): Expression => mapLeaves(child, replace);
  switch (expression.kind) {
    case 'list':
      return { ...expression, items: expression.items.map(inner) };
    case 'map':
      return { ...expression, entries: expression.entries.map(([key, child]) => [key, inner(child)]) };
    case 'call':
      return { ...expression, args: expression.args.map(inner) };
    default:
      return replace(expression);
  }
}
