import type { Call } from '../model/expression.js';
import type { SchemaType } from '../values/schema.js';
import { markSensitive, type Value } from '../values/value.js';
import type { Arguments } from './arguments.js';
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

const MANY = Infinity;

function lookup(arity: Signature['arity'], names: number, result: SchemaType = 'any'): Lookup {
  return { kind: 'lookup', arity, names, result };
}

function computation(arity: Signature['arity'], result: SchemaType, evaluate: Computation['evaluate']): Computation {
  return { kind: 'computation', arity, result, evaluate };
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
};

export type Tosca1Function = keyof typeof TOSCA_1;

export const TOSCA_1_FUNCTIONS = Object.keys(TOSCA_1) as readonly Tosca1Function[];

export function isTosca1Function(name: string): name is Tosca1Function {
  return Object.hasOwn(TOSCA_1, name);
}

export function callFunction(name: Call['name'], args: Arguments): Value | undefined {
  return FUNCTIONS[name].evaluate(args);
}
