// A schema's constraints are expressions, and a comparison names a schema. `Type` stands for `Schema` here, so that
// the two files need not import each other. Everything else uses the types of `model/expression.ts`.
import type { Entries, Value } from './value.js';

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

/** A test of a value against an operand. */
export type ComparisonName =
  | 'equal'
  | 'greater_than'
  | 'greater_or_equal'
  | 'less_than'
  | 'less_or_equal'
  | 'in_range'
  | 'valid_values'
  | 'length'
  | 'min_length'
  | 'max_length'
  | 'pattern';

/** `functions/table.ts` says what each function takes and gives. */
type FunctionName =
  | 'concat'
  | 'join'
  | 'token'
  | 'pick'
  | 'sensitive'
  | 'and'
  | 'or'
  | 'not'
  | 'has_value'
  | ComparisonName
  | 'xor'
  | 'matches'
  | 'has_prefix'
  | 'has_suffix'
  | 'contains'
  | 'has_entry'
  | 'has_key'
  | 'has_all_entries'
  | 'has_all_keys'
  | 'has_any_entry'
  | 'has_any_key'
  | 'size'
  | 'append'
  | 'token_by_characters'
  | 'union'
  | 'intersection'
  | 'sum'
  | 'difference'
  | 'product'
  | 'quotient'
  | 'remainder'
  | 'round'
  | 'floor'
  | 'ceil'
  | 'in_range_strict'
  | 'to_uppercase'
  | 'validate_json'
  | 'decode_json';

export interface CallOf<Type> {
  readonly kind: 'call';
  readonly name: FunctionName;
  readonly args: readonly ExpressionOf<Type>[];
  /** The type of the values that it is about, as `1 GB` is above `2 MB` only as a size. Unset for `tested`. */
  readonly schema?: Type;
}

export type ExpressionOf<Type> =
  | { readonly kind: 'unset' }
  | { readonly kind: 'literal'; readonly value: Value }
  | { readonly kind: 'list'; readonly items: readonly ExpressionOf<Type>[] }
  | { readonly kind: 'map'; readonly entries: Entries<ExpressionOf<Type>>; readonly integerKeys?: true }
  /** An input of the running workflow. */
  | { readonly kind: 'parameter'; readonly name: string }
  /** An input that is never stored. Each run supplies it afresh, so it carries its declaration. */
  | {
      readonly kind: 'ephemeral';
      readonly name: string;
      readonly schema: Type;
      readonly required: boolean;
      readonly default?: Value;
    }
  /** The value that a constraint or a filter's clause is applied to. */
  | { readonly kind: 'tested' }
  | Read
  | CallOf<Type>;
