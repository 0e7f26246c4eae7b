import type { Call } from '../model/expression.js';

/** What a function can tell of an argument's type. `text` is whatever has a spelling. */
export type Sort =
  | 'any'
  | 'boolean'
  | 'integer'
  | 'number'
  | 'amount'
  | 'ordered'
  | 'string'
  | 'text'
  | 'list'
  | 'map'
  | 'collection'
  | 'sequence'
  | 'sized';

/** A function as a TOSCA 2.0 template calls it. */
export interface Tosca2Function {
  /** Its name in the table of functions, and in the state. */
  readonly stored: Call['name'];
  /** The last also stands for all further arguments. */
  readonly takes: readonly Sort[];
  /** Where that is narrower than the table's. */
  readonly arity?: readonly [number, number];
}

const same = (takes: readonly Sort[], ...names: Call['name'][]): [string, Tosca2Function][] =>
  names.map((stored) => [stored, { stored, takes }]);

/** The built-in functions that compute. */
export const TOSCA_2_COMPUTATIONS: ReadonlyMap<string, Tosca2Function> = new Map([
  ['and', { stored: 'and', takes: ['boolean'], arity: [1, Infinity] }],
  ['or', { stored: 'or', takes: ['boolean'], arity: [1, Infinity] }],
  ['not', { stored: 'not', takes: ['boolean'], arity: [1, 1] }],
  ['length', { stored: 'size', takes: ['sized'] }],
  ...same(['boolean'], 'xor'),
  ...same(['any'], 'equal'),
  ...same(['ordered'], 'greater_than', 'greater_or_equal', 'less_than', 'less_or_equal'),
  ...same(['any', 'list'], 'valid_values'),
  ...same(['string'], 'matches'),
  ...same(['sequence'], 'has_prefix', 'has_suffix', 'contains'),
  ...same(['collection', 'any'], 'has_entry'),
  ...same(['collection', 'list'], 'has_all_entries', 'has_any_entry'),
  ...same(['map', 'text'], 'has_key'),
  ...same(['map', 'list'], 'has_all_keys', 'has_any_key'),
  ...same(['text'], 'concat'),
  ...same(['list', 'text'], 'join'),
  ...same(['text', 'text', 'integer'], 'token'),
  ...same(['list'], 'union', 'intersection'),
  ...same(['amount'], 'sum', 'difference'),
  ...same(['amount', 'number'], 'product', 'quotient'),
  ...same(['amount', 'integer'], 'remainder'),
  ...same(['number'], 'round', 'floor', 'ceil'),
]);

/** The built-in functions that name something, with how many arguments they take at least and at most. */
export const TOSCA_2_LOOKUPS = {
  get_input: { arity: [1, Infinity], usage: "an input's name, or [input, key or index, …]" },
  get_property: { arity: [2, Infinity], usage: '[path…, property, key or index, …]' },
  get_attribute: { arity: [2, Infinity], usage: '[path…, attribute, key or index, …]' },
  get_artifact: { arity: [2, Infinity], usage: '[path…, artifact]' },
  available_allocation: { arity: [2, Infinity], usage: '[path to a capability…, property]' },
  value: { arity: [0, Infinity], usage: '[key or index, …]' },
  node_index: { arity: [0, 0], usage: 'no argument' },
  relationship_index: { arity: [0, 0], usage: 'no argument' },
} as const;

export type Tosca2Lookup = keyof typeof TOSCA_2_LOOKUPS;

export function isTosca2Lookup(name: string): name is Tosca2Lookup {
  return Object.hasOwn(TOSCA_2_LOOKUPS, name);
}

/** What the profile `community.tosca.core` declares. Its scripts are never run, so these stand in for them. */
export const COMMUNITY_FUNCTIONS: ReadonlyMap<string, Tosca2Function> = new Map([
  ['to_string', { stored: 'concat', takes: ['text'], arity: [1, 1] }],
  ...same(['ordered', 'list'], 'in_range', 'in_range_strict'),
  ...same(['string'], 'to_uppercase', 'validate_json', 'decode_json'),
]);

const GONE: Readonly<Record<string, string>> = {
  in_range: 'Write $and with $greater_or_equal and $less_or_equal, or import the profile community.tosca.core.',
  get_operation_output: "Map the operation's output to an attribute, and read that with $get_attribute.",
  get_nodes_of_type: 'Name a select node, as in $get_attribute: [node, ALL, tosca_id].',
  pattern: 'Write $matches, with ^ and $ to match the whole text.',
  min_length: 'Write $greater_or_equal: [{ $length: [$value] }, n].',
  max_length: 'Write $less_or_equal: [{ $length: [$value] }, n].',
};

/** What to write for a function or constraint of TOSCA 1.3. Unset for any other name. */
export function tosca2SpellingOf(name: string): string | undefined {
  if (Object.hasOwn(GONE, name)) return GONE[name];
  return isTosca2Lookup(name) || TOSCA_2_COMPUTATIONS.has(name) ? `In TOSCA 2.0, write '$${name}'.` : undefined;
}
