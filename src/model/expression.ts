import type { Entries, Value } from '../values/value.js';

/** Names a property or attribute of an instance, or of one of its capabilities. */
export interface Slot {
  readonly name: string;
  readonly capability?: string;
}

/**
 * A whole property or attribute of one instance. `tosca_id`, `tosca_name`, `state` and
 * the copy of each property can be read as attributes.
 */
export interface Read extends Slot {
  readonly kind: 'property' | 'attribute';
  readonly instance: string;
}

/**
 * `pick` takes a value and then the keys and indexes of a path into it.
 * `sensitive` marks its one argument. The others take TOSCA's arguments.
 */
export interface Call {
  readonly kind: 'call';
  readonly name: 'concat' | 'join' | 'token' | 'pick' | 'sensitive';
  readonly args: readonly Expression[];
}

/**
 * A value with its names bound: inputs, artifacts, policies and keywords such as `SELF` are already resolved.
 * Reads stay, because a plan weighs a change by where the value came from.
 */
export type Expression =
  | { readonly kind: 'unset' }
  | { readonly kind: 'literal'; readonly value: Value }
  | { readonly kind: 'list'; readonly items: readonly Expression[] }
  | { readonly kind: 'map'; readonly entries: Entries<Expression> }
  /** An input of the running workflow. */
  | { readonly kind: 'parameter'; readonly name: string }
  | Read
  | Call;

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
