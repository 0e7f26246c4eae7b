import type { Call } from '../model/expression.js';
import { ANY, type Schema, type SchemaType } from '../values/schema.js';
import { UNKNOWN, boolean, hasSensitive, hasUnknown, markSensitive, type Value } from '../values/value.js';
import { overValues, type Arguments } from './arguments.js';
import { ceil, difference, floor, product, quotient, remainder, round, sum } from './arithmetic.js';
import {
  append,
  hasEntries,
  hasKeys,
  hasPrefix,
  hasSequence,
  hasSuffix,
  intersection,
  size,
  union,
} from './collections.js';
import {
  ABOVE,
  AT_LEAST,
  AT_MOST,
  BELOW,
  EXACTLY,
  equal,
  inRange,
  inRangeStrict,
  lengthIs,
  matchesWhole,
  validValues,
  valueIs,
  type Compare,
} from './comparisons.js';
import { and, hasValue, none, or, xor, type Conditions } from './logic.js';
import { pick } from './pick.js';
import { callWithStandIns } from './stand-ins.js';
import {
  concat,
  decodeJson,
  join,
  matches,
  textFunction,
  toUppercase,
  token,
  tokenByCharacters,
  validateJson,
} from './text.js';

export { EvaluationError } from './arguments.js';

interface Signature {
  /** The fewest and the most arguments. */
  readonly arity: readonly [number, number];
  /** `any` where the type is that of what the arguments name. */
  readonly result: SchemaType;
}

/** Its arguments name something, and the resolver puts that in the call's place. */
interface Lookup extends Signature {
  readonly kind: 'lookup';
  /** How many of the first arguments are names. */
  readonly names: number;
}

/** Its result follows from the values of its arguments. */
interface Computation extends Signature {
  readonly kind: 'computation';
  readonly evaluate: (args: Arguments, schema: Schema) => Value | undefined;
}

/** Combines conditions, and stops at the first that decides. */
interface Connective extends Signature {
  readonly kind: 'connective';
  readonly evaluate: (conditions: Conditions) => Value;
}

/** Tests a value against an operand, and can say how it fails. */
interface Comparison extends Signature {
  readonly kind: 'comparison';
  readonly evaluate: (args: Arguments, schema: Schema) => Value | undefined;
  readonly compare: Compare;
}

const MANY = Infinity;

function lookup(arity: Signature['arity'], names: number, result: SchemaType = 'any'): Lookup {
  return { kind: 'lookup', arity, names, result };
}

function computation(arity: Signature['arity'], result: SchemaType, evaluate: Computation['evaluate']): Computation {
  return { kind: 'computation', arity, result, evaluate };
}

function test(compute: Parameters<typeof overValues>[0]): Computation {
  return computation([2, 2], 'boolean', overValues(compute));
}

function connective(evaluate: Connective['evaluate']): Connective {
  return { kind: 'connective', arity: [0, MANY], result: 'boolean', evaluate };
}

function comparison(compare: Compare): Comparison {
  const evaluate: Comparison['evaluate'] = ([value, operand], schema) => {
    if (!value || !operand) return undefined;
    const result = hasUnknown(value) || hasUnknown(operand) ? UNKNOWN : boolean(!compare(value, operand, schema));
    return hasSensitive(value) || hasSensitive(operand) ? markSensitive(result) : result;
  };
  return { kind: 'comparison', arity: [2, 2], result: 'boolean', evaluate, compare };
}

/** What a TOSCA 1.x template may call. `usage` describes the arguments in messages. */
const TOSCA_1 = {
  concat: { usage: '[text, text, …]', ...computation([1, MANY], 'string', textFunction(concat)) },
  join: { usage: '[list, delimiter]', ...computation([1, 2], 'string', textFunction(join)) },
  token: { usage: '[text, separators, index]', ...computation([3, 3], 'string', textFunction(token)) },
  get_input: { usage: "an input's name, or [input, key or index, …]", ...lookup([1, MANY], 1) },
  get_property: { usage: '[node, property, key or index, …]', ...lookup([2, MANY], 2) },
  get_attribute: { usage: '[node, attribute, key or index, …]', ...lookup([2, MANY], 2) },
  get_artifact: { usage: '[node, artifact]', ...lookup([2, 4], 2, 'string') },
  get_operation_output: { usage: '[node, interface, operation, output]', ...lookup([4, 4], 4) },
  get_nodes_of_type: { usage: "a node type's name", ...lookup([1, 1], 1, 'list') },
};

/** Every function: those that templates call, and those that the resolver makes of what they say. */
export const FUNCTIONS = {
  ...TOSCA_1,
  pick: computation([2, MANY], 'any', pick),
  sensitive: computation([1, 1], 'any', ([value]) => value && markSensitive(value)),
  and: connective(and),
  or: connective(or),
  not: connective(none),
  has_value: computation([1, 1], 'boolean', hasValue),
  equal: comparison(equal),
  valid_values: comparison(validValues),
  greater_than: comparison(valueIs(ABOVE)),
  greater_or_equal: comparison(valueIs(AT_LEAST)),
  less_than: comparison(valueIs(BELOW)),
  less_or_equal: comparison(valueIs(AT_MOST)),
  in_range: comparison(inRange),
  length: comparison(lengthIs(EXACTLY)),
  min_length: comparison(lengthIs(AT_LEAST)),
  max_length: comparison(lengthIs(AT_MOST)),
  pattern: comparison(matchesWhole),
  xor: test(xor),
  matches: test(matches),
  in_range_strict: test(inRangeStrict),
  has_prefix: test(hasPrefix),
  has_suffix: test(hasSuffix),
  contains: test(hasSequence),
  has_entry: test(hasEntries('one')),
  has_all_entries: test(hasEntries('every')),
  has_any_entry: test(hasEntries('some')),
  has_key: test(hasKeys('one')),
  has_all_keys: test(hasKeys('every')),
  has_any_key: test(hasKeys('some')),
  size: computation([1, 1], 'integer', overValues(size)),
  append: computation([1, MANY], 'list', overValues(append)),
  union: computation([1, MANY], 'list', overValues(union)),
  intersection: computation([1, MANY], 'list', overValues(intersection)),
  token_by_characters: computation([3, 3], 'string', textFunction(tokenByCharacters)),
  to_uppercase: computation([1, 1], 'string', textFunction(toUppercase)),
  validate_json: computation([1, 1], 'boolean', overValues(validateJson)),
  decode_json: computation([1, 1], 'any', overValues(decodeJson)),
  sum: computation([1, MANY], 'any', overValues(sum)),
  difference: computation([2, 2], 'any', overValues(difference)),
  product: computation([1, MANY], 'any', overValues(product)),
  remainder: computation([2, 2], 'any', overValues(remainder)),
  quotient: computation([2, 2], 'any', overValues(quotient)),
  round: computation([1, 1], 'integer', overValues(round)),
  floor: computation([1, 1], 'integer', overValues(floor)),
  ceil: computation([1, 1], 'integer', overValues(ceil)),
};

export type Tosca1Function = keyof typeof TOSCA_1;

export const TOSCA_1_FUNCTIONS = Object.keys(TOSCA_1) as readonly Tosca1Function[];

export function isTosca1Function(name: string): name is Tosca1Function {
  return Object.hasOwn(TOSCA_1, name);
}

/** `schema` is the type of the values that the function is about. */
export function callFunction(name: Call['name'], args: Arguments, schema = ANY): Value | undefined {
  return callWithStandIns(name, args, () => FUNCTIONS[name].evaluate(args, schema));
}
