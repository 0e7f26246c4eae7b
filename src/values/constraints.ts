import { MASK } from '../support/placeholders.js';
import { LIMITS } from '../diagnostics/limits.js';
import { formatJson } from './json.js';
import { compareValues, sameValue } from './meaning.js';
import { compilePattern, matchesPattern } from './pattern.js';
import type { Constraint, Schema } from './schema.js';
import { children, hasSensitive, hasUnknown, isScalar, type Value } from './value.js';

const BOUNDS = {
  greater_than: { words: 'greater than', holds: (order: number) => order > 0 },
  greater_or_equal: { words: 'at least', holds: (order: number) => order >= 0 },
  less_than: { words: 'less than', holds: (order: number) => order < 0 },
  less_or_equal: { words: 'at most', holds: (order: number) => order <= 0 },
};

const LENGTHS = {
  length: { words: 'exactly', holds: (order: number) => order === 0 },
  min_length: BOUNDS.greater_or_equal,
  max_length: BOUNDS.less_or_equal,
};

const LONGEST_QUOTE = 120;
const TIME_LIMITS = ` within ${LIMITS.patternMilliseconds} ms (the limit for all patterns together is ${LIMITS.allPatternsMilliseconds} ms)`;

/** How a value breaks a constraint, worded to follow the value's name: "must be at least 3, but is 2". */
export function violation(value: Value, schema: Schema, constraint: Constraint): string | undefined {
  const demand = unmetDemand(value, schema, constraint);
  if (!demand) return undefined;
  const secret = schema.sensitive === true || hasSensitive(value);
  return `must ${demand(secret)}${secret ? '' : `, but is ${quote(value)}`}`;
}

export function satisfies(value: Value, schema: Schema, constraint: Constraint): boolean {
  return unmetDemand(value, schema, constraint) === undefined;
}

/** A value as a message shows it. */
export function quote(value: Value): string {
  if (hasSensitive(value)) return MASK;
  const text = value.kind === 'string' ? `'${value.text}'` : formatJson(value);
  return text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text;
}

export const isUnbounded = (value: Value | undefined): boolean => isScalar(value) && value.text === 'UNBOUNDED';

type Demand = (secret: boolean) => string;

const unless = (holds: boolean, demand: Demand): Demand | undefined => (holds ? undefined : demand);

function unmetDemand(value: Value, schema: Schema, constraint: Constraint): Demand | undefined {
  const { operator, operand } = constraint;
  if (hasUnknown(value) || hasUnknown(operand)) return undefined;
  switch (operator) {
    case 'equal':
    case 'valid_values': {
      const allowed = operator === 'equal' ? [operand] : children(operand);
      return unless(
        allowed.some((option) => sameValue(value, option, schema) || compareValues(value, option, schema) === 0),
        (secret) =>
          secret ? 'be an allowed value' : `be ${allowed.length > 1 ? 'one of ' : ''}${allowed.map(quote).join(', ')}`,
      );
    }
    case 'in_range':
      return unless(inRange(value, schema, children(operand)), () => `be in the range ${quote(operand)}`);
    case 'length':
    case 'min_length':
    case 'max_length': {
      const { words, holds } = LENGTHS[operator];
      const length = isScalar(value) ? [...value.text].length : children(value).length;
      const wanted = isScalar(operand) ? Number(operand.text) : NaN;
      return unless(holds(length - wanted), () => `have a length of ${words} ${quote(operand)}`);
    }
    case 'pattern': {
      const pattern = isScalar(operand) ? compilePattern(operand.text) : undefined;
      const matches = pattern && isScalar(value) ? matchesPattern(pattern, value.text) : false;
      const limit = matches === undefined ? TIME_LIMITS : '';
      return unless(matches === true, () => `match the pattern ${quote(operand)}${limit}`);
    }
    case 'schema':
      // TOSCA leaves the language of such a schema open. The resolver warns that it is not checked.
      return undefined;
    default: {
      const { words, holds } = BOUNDS[operator];
      return unless(holds(compareValues(value, operand, schema)), () => `be ${words} ${quote(operand)}`);
    }
  }
}

function inRange(value: Value, schema: Schema, [lower, upper]: readonly Value[]): boolean {
  if (!lower || !upper) return false;
  const points = schema.type === 'range' ? children(value) : [value];
  return points.every(
    (point) =>
      (isUnbounded(point) || compareValues(point, lower, schema) >= 0) &&
      (isUnbounded(upper) || compareValues(point, upper, schema) <= 0),
  );
}
