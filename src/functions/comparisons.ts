import { LIMITS } from '../diagnostics/limits.js';
import { isUnbounded } from '../values/form.js';
import { compareValues, sameValue } from '../values/meaning.js';
import { compilePattern, matchesPattern } from '../values/pattern.js';
import { quote } from '../values/quote.js';
import type { Schema } from '../values/schema.js';
import { boolean, children, isScalar, type Value } from '../values/value.js';

/** What a value fails to do, worded to follow "must". Wording costs far more than testing, so it is put off. */
export type Demand = (secret: boolean) => string;

/** Tests a known value of type `schema`. Unset if it passes. */
export type Compare = (value: Value, operand: Value, schema: Schema) => Demand | undefined;

interface Order {
  readonly words: string;
  readonly accepts: (difference: number) => boolean;
}

export const ABOVE: Order = { words: 'greater than', accepts: (difference) => difference > 0 };
export const AT_LEAST: Order = { words: 'at least', accepts: (difference) => difference >= 0 };
export const BELOW: Order = { words: 'less than', accepts: (difference) => difference < 0 };
export const AT_MOST: Order = { words: 'at most', accepts: (difference) => difference <= 0 };
export const EXACTLY: Order = { words: 'exactly', accepts: (difference) => difference === 0 };

const TIME_LIMITS = ` within ${LIMITS.patternMilliseconds} ms (the limit for all patterns together is ${LIMITS.allPatternsMilliseconds} ms)`;

const unless = (holds: boolean, demand: Demand): Demand | undefined => (holds ? undefined : demand);

export const equal: Compare = (value, operand, schema) => oneOf(value, [operand], schema);

export const validValues: Compare = (value, operand, schema) => oneOf(value, children(operand), schema);

function oneOf(value: Value, allowed: readonly Value[], schema: Schema): Demand | undefined {
  return unless(
    allowed.some((option) => sameValue(value, option, schema) || compareValues(value, option, schema) === 0),
    (secret) =>
      secret ? 'be an allowed value' : `be ${allowed.length > 1 ? 'one of ' : ''}${allowed.map(quote).join(', ')}`,
  );
}

export function valueIs({ words, accepts }: Order): Compare {
  return (value, operand, schema) =>
    unless(accepts(compareValues(value, operand, schema)), () => `be ${words} ${quote(operand)}`);
}

export function lengthIs({ words, accepts }: Order): Compare {
  return (value, operand) => {
    const length = isScalar(value) ? [...value.text].length : children(value).length;
    const wanted = isScalar(operand) ? Number(operand.text) : NaN;
    return unless(accepts(length - wanted), () => `have a length of ${words} ${quote(operand)}`);
  };
}

export const matchesWhole: Compare = (value, operand) => {
  const pattern = isScalar(operand) ? compilePattern(operand.text) : undefined;
  const matches = pattern && isScalar(value) ? matchesPattern(pattern, value.text) : false;
  const limit = matches === undefined ? TIME_LIMITS : '';
  return unless(matches === true, () => `match the pattern ${quote(operand)}${limit}`);
};

export const inRange: Compare = (value, operand, schema) =>
  unless(isBetween(value, schema, children(operand)), () => `be in the range ${quote(operand)}`);

function isBetween(value: Value, schema: Schema, [lower, upper]: readonly Value[]): boolean {
  if (!lower || !upper) return false;
  const points = schema.type === 'range' ? children(value) : [value];
  return points.every(
    (point) =>
      (isUnbounded(point) || compareValues(point, lower, schema) >= 0) &&
      (isUnbounded(upper) || compareValues(point, upper, schema) <= 0),
  );
}

export function inRangeStrict([value, bounds]: readonly Value[], schema: Schema): Value {
  const [lower, upper] = children(bounds!);
  return boolean(
    !!lower && !!upper && compareValues(value!, lower, schema) > 0 && compareValues(value!, upper, schema) < 0,
  );
}
