/** Format 1 spells a test as a constraint or a condition, where in memory each is a boolean expression. */
import { clauseOf, testedClauseOf } from '../../functions/constraints.js';
import { assertion, combined, constraint, type Clause } from '../../model/clauses.js';
import type { Expression } from '../../model/expression.js';
import { cached } from '../../support/cached.js';
import type { Schema } from '../../values/schema.js';
import type { ConditionV1, ConstraintV1, ExpressionV1, SchemaV1 } from './v1.js';

const CALLS_V1: readonly string[] = ['concat', 'join', 'token', 'pick', 'sensitive'];

/** Every expression of format 1 is one in memory as it stands, so this only checks. */
export function expressionToV1(expression: Expression): ExpressionV1 {
  return isV1(expression) ? (expression as ExpressionV1) : cannotStore();
}

function isV1(expression: Expression): boolean {
  if (expression.kind === 'list') return expression.items.every(isV1);
  if (expression.kind === 'map') return expression.entries.every(([, child]) => isV1(child));
  if (expression.kind === 'call') return CALLS_V1.includes(expression.name) && expression.args.every(isV1);
  return expression.kind !== 'tested';
}

export function conditionFromV1(stored: ConditionV1): Expression {
  if (stored.kind !== 'assert') return combined(stored.kind, stored.clauses.map(conditionFromV1));
  return assertion(stored.subject, schemaFromV1(stored.schema), clausesFromV1(stored.constraints));
}

export function conditionToV1(condition: Expression): ConditionV1 {
  if (condition.kind !== 'call') return cannotStore();
  const { name, args } = condition;
  if (name !== 'and' && name !== 'or' && name !== 'not') return cannotStore();
  const [first, ...tests] = args;
  if (name !== 'and' || first?.kind !== 'call' || first.name !== 'has_value') {
    return { kind: name, clauses: args.map(conditionToV1) };
  }
  return {
    kind: 'assert',
    subject: expressionToV1(first.args[0]!),
    schema: schemaToV1(first.schema ?? cannotStore()),
    constraints: tests.map((test) => clauseOf(test) ?? cannotStore()),
  };
}

export const schemaFromV1 = schemaConverter<SchemaV1, Schema>((stored) => clausesFromV1(stored).map(constraint));

export const schemaToV1 = schemaConverter<Schema, SchemaV1>((constraints) =>
  constraints.map((each) => testedClauseOf(each) ?? cannotStore()),
);

/** The operator `schema` is never checked. */
function clausesFromV1(stored: readonly ConstraintV1[]): Clause[] {
  return stored.flatMap(({ operator, operand }) => (operator === 'schema' ? [] : { operator, operand }));
}

/**
 * Copies each schema once, so that what was shared stays shared and a recursive type stays a cycle.
 * Members keep their order, as a shared part is named by its text.
 */
function schemaConverter<From extends Schema | SchemaV1, To extends Schema | SchemaV1>(
  convert: (constraints: NonNullable<From['constraints']>) => To['constraints'],
): (schema: From) => To {
  const copies = new WeakMap<object, object>();
  return (root) => {
    const known = copies.get(root);
    if (known) return known as To;
    // Data types can nest deeper than the call stack, so they are walked with a list.
    const fresh = new Map<Schema | SchemaV1, object>([[root, {}]]);
    const copyOf = (schema: Schema | SchemaV1): object => copies.get(schema) ?? cached(fresh, schema, () => ({}));
    for (const [schema, copy] of fresh) {
      const { constraints, entry, key, fields } = schema;
      Object.assign(
        copy,
        schema,
        constraints && { constraints: convert(constraints as NonNullable<From['constraints']>) },
        entry && { entry: copyOf(entry) },
        key && { key: copyOf(key) },
        fields && { fields: fields.map((field) => ({ ...field, schema: copyOf(field.schema) })) },
      );
    }
    for (const [schema, copy] of fresh) copies.set(schema, copy);
    return copies.get(root) as To;
  };
}

function cannotStore(): never {
  throw new TypeError('format 1 has no spelling for this expression');
}
