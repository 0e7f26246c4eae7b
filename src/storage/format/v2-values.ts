/** Format 2's values, schemas and expressions. `v2-shapes.ts` says how the `v2` types are kept. */
import type { ConstraintV1, ReadV1, SchemaV1 } from './v1.js';

export type Pairs<Item> = readonly (readonly [string, Item])[];
export type PathV2 = readonly (string | number)[];

interface MarksV2 {
  readonly sensitive?: true;
  readonly authored?: true;
  readonly defaulted?: true;
  readonly ephemeral?: true;
}

export type ValueV2 = MarksV2 &
  (
    | { readonly kind: 'string' | 'integer' | 'float' | 'boolean'; readonly text: string }
    | { readonly kind: 'list'; readonly items: readonly ValueV2[] }
    | { readonly kind: 'map'; readonly entries: Pairs<ValueV2>; readonly integerKeys?: true }
    | { readonly kind: 'null' }
    | { readonly kind: 'unknown' }
  );

export interface SlotV2 {
  readonly name: string;
  readonly capability?: string;
}

export interface SchemaV2 {
  readonly type: SchemaV1['type'] | 'bytes' | 'scalar';
  readonly name?: string;
  readonly constraints?: readonly ExpressionV2[];
  readonly entry?: SchemaV2;
  readonly key?: SchemaV2;
  readonly units?: { readonly factors: Pairs<string>; readonly canonical: string; readonly schema: SchemaV2 };
  readonly fields?: readonly ParameterV2[];
  readonly immutable?: true;
  readonly computed?: true;
  readonly unordered?: true;
  readonly sensitive?: true;
}

/** A data type's field, or a workflow's input. */
export interface ParameterV2 {
  readonly name: string;
  readonly schema: SchemaV2;
  readonly required: boolean;
  readonly default?: ValueV2;
}

type FunctionV2 =
  | 'concat'
  | 'join'
  | 'token'
  | 'pick'
  | 'sensitive'
  | 'and'
  | 'or'
  | 'not'
  | 'has_value'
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
  | 'decode_json'
  | Exclude<ConstraintV1['operator'], 'schema'>;

export type ExpressionV2 =
  | { readonly kind: 'unset' }
  | { readonly kind: 'literal'; readonly value: ValueV2 }
  | { readonly kind: 'list'; readonly items: readonly ExpressionV2[] }
  | { readonly kind: 'map'; readonly entries: Pairs<ExpressionV2>; readonly integerKeys?: true }
  | { readonly kind: 'parameter'; readonly name: string }
  | ({ readonly kind: 'ephemeral' } & ParameterV2)
  | { readonly kind: 'tested' }
  | ReadV1
  | {
      readonly kind: 'call';
      readonly name: FunctionV2;
      readonly args: readonly ExpressionV2[];
      readonly schema?: SchemaV2;
    };
