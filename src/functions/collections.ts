// Functions of strings, lists and maps. `schema` is the type of the first argument, by which entries are compared.

import { LIMITS } from '../diagnostics/limits.js';
import { groupBy } from '../support/group-by.js';
import { meaningOf } from '../values/meaning.js';
import { ANY, type Schema } from '../values/schema.js';
import { boolean, children, integer, isScalar, list, type Value } from '../values/value.js';
import { EvaluationError, textOf } from './arguments.js';

type OverCollections = (values: readonly Value[], schema: Schema) => Value;

export const size: OverCollections = ([value]) =>
  integer(value?.kind === 'string' ? [...value.text].length : entriesIn(value, 'a string, list or map').length);

export const append: OverCollections = (values) => {
  const lists = values.map(itemsIn);
  if (lists.reduce((total, { length }) => total + length, 0) > LIMITS.expandedValues) {
    throw new EvaluationError(`the joined list is longer than the limit of ${LIMITS.expandedValues} values`);
  }
  return list(lists.flat());
};

export const union: OverCollections = (values, schema) => list(withoutRepeats(values.flatMap(itemsIn), schema));

export const intersection: OverCollections = ([first, ...others], schema) => {
  const sets = others.map((other) => new Set(itemsIn(other).map(identityIn(schema))));
  const isShared = (item: Value): boolean => sets.every((set) => set.has(identityIn(schema)(item)));
  return list(withoutRepeats(itemsIn(first).filter(isShared), schema));
};

export const hasPrefix = sequenceTest((whole, part) => whole.startsWith(part));
export const hasSuffix = sequenceTest((whole, part) => whole.endsWith(part));
export const hasSequence = sequenceTest((whole, part) => whole.includes(part));

type Quantifier = 'one' | 'every' | 'some';

/** Whether a list or map holds an entry, or all or any of a list of them. */
export function hasEntries(quantifier: Quantifier): OverCollections {
  return ([whole, wanted], schema) =>
    isAmong(entriesIn(whole, 'a list or map').map(identityIn(schema)), wanted!, quantifier, identityIn(schema));
}

export function hasKeys(quantifier: Quantifier): OverCollections {
  return ([whole, wanted]) => {
    if (whole?.kind !== 'map') throw new EvaluationError(`a map is needed, not a value of type ${whole?.kind}`);
    return isAmong(
      whole.entries.map(([key]) => key),
      wanted!,
      quantifier,
      (key) => textOf(key, 'a key'),
    );
  };
}

function isAmong(held: string[], wanted: Value, quantifier: Quantifier, identify: (value: Value) => string): Value {
  const set = new Set(held);
  const isHeld = (value: Value): boolean => set.has(identify(value));
  return boolean(quantifier === 'one' ? isHeld(wanted) : itemsIn(wanted)[quantifier](isHeld));
}

/** A list is tested as the text of its items, each closed by a character that none of them holds. */
function sequenceTest(test: (whole: string, part: string) => boolean): OverCollections {
  return ([whole, part], schema) => {
    if (whole?.kind === 'string') return boolean(test(whole.text, textOf(part, 'a test of a string')));
    const spell = (value: Value | undefined): string =>
      `\0${itemsIn(value)
        .map((item) => `${identityIn(schema)(item)}\0`)
        .join('')}`;
    return boolean(test(spell(whole), spell(part)));
  };
}

/** In the order in which they first occur, so that a plan settles. */
function withoutRepeats(items: readonly Value[], schema: Schema): Value[] {
  return [...groupBy(items, identityIn(schema)).values()].map(([first]) => first!);
}

/** With no type to go by, 1 is still the entry 1.0. */
function identityIn({ entry = ANY }: Schema): (item: Value) => string {
  return (item) => meaningOf(item, entry.type === 'any' && isScalar(item) ? { type: 'float' } : entry);
}

function itemsIn(value: Value | undefined): readonly Value[] {
  if (value?.kind === 'list') return value.items;
  throw new EvaluationError(`a list is needed, not a value of type ${value?.kind}`);
}

function entriesIn(value: Value | undefined, wanted: string): readonly Value[] {
  if (value?.kind === 'list' || value?.kind === 'map') return children(value);
  throw new EvaluationError(`${wanted} is needed, not a value of type ${value?.kind}`);
}
