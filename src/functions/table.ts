import type { Call } from '../model/expression.js';
import { ANY, type Schema, type SchemaType } from '../values/schema.js';
import { UNKNOWN, boolean, hasUnknown, markSensitive, type Value } from '../values/value.js';
import type { Arguments } from './arguments.js';
import { ABOVE, AT_LEAST, AT_MOST, BELOW, EXACTLY, type Compare } from './comparisons.js';
import { equal, inRange, lengthIs, matchesWhole, validValues, valueIs } from './comparisons.js';
import { and, hasValue, none, or, type Conditions } from './logic.js';
import { pick } from './pick.js';
import { concat, join, textFunction, token } from './text.js';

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
  readonly evaluate: (args: Arguments) => Value | undefined;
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

function connective(evaluate: Connective['evaluate']): Connective {
  return { kind: 'connective', arity: [0, MANY], result: 'boolean', evaluate };
}

function comparison(compare: Compare): Comparison {
  const evaluate: Comparison['evaluate'] = ([value, operand], schema) => {
    if (!value || !operand) return undefined;
    return hasUnknown(value) || hasUnknown(operand) ? UNKNOWN : boolean(!compare(value, operand, schema));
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
};

export type Tosca1Function = keyof typeof TOSCA_1;

export const TOSCA_1_FUNCTIONS = Object.keys(TOSCA_1) as readonly Tosca1Function[];

export function isTosca1Function(name: string): name is Tosca1Function {
  return Object.hasOwn(TOSCA_1, name);
}

/** `schema` is the type of the value that a comparison is about. */
export function callFunction(name: Call['name'], args: Arguments, schema = ANY): Value | undefined {
  return FUNCTIONS[name].evaluate(args, schema);
}
