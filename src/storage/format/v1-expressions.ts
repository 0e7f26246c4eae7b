/** Format 1 spells a test as a constraint or a condition, where in memory each is a boolean expression. */
import { assertion, combined, constraint, type Clause } from '../../model/clauses.js';
import type { Expression } from '../../model/expression.js';
import { cached } from '../../support/cached.js';
import type { Schema } from '../../values/schema.js';
import type { ConditionV1, ConstraintV1, SchemaV1 } from './v1.js';

export function conditionFromV1(stored: ConditionV1): Expression {
  if (stored.kind !== 'assert') return combined(stored.kind, stored.clauses.map(conditionFromV1));
  return assertion(stored.subject, schemaFromV1(stored.schema), clausesFromV1(stored.constraints));
}

/** The operator `schema` is never checked. */
function clausesFromV1(stored: readonly ConstraintV1[]): Clause[] {
  return stored.flatMap(({ operator, operand }) => (operator === 'schema' ? [] : { operator, operand }));
}

const converted = new WeakMap<SchemaV1, object>();

/**
 * Converts each schema once, so that what was shared stays shared and a recursive type stays a cycle.
 * Members keep their order, as a shared part is named by its text.
 */
export function schemaFromV1(root: SchemaV1): Schema {
  const known = converted.get(root);
  if (known) return known as Schema;
  // Data types can nest deeper than the call stack, so they are walked with a list.
  const fresh = new Map<SchemaV1, object>([[root, {}]]);
  const copyOf = (schema: SchemaV1): object => converted.get(schema) ?? cached(fresh, schema, () => ({}));
  for (const [schema, copy] of fresh) {
    const { constraints, entry, key, fields } = schema;
    Object.assign(
      copy,
      schema,
      constraints && { constraints: clausesFromV1(constraints).map(constraint) },
      entry && { entry: copyOf(entry) },
      key && { key: copyOf(key) },
      fields && { fields: fields.map((field) => ({ ...field, schema: copyOf(field.schema) })) },
    );
  }
  for (const [schema, copy] of fresh) converted.set(schema, copy);
  return converted.get(root) as Schema;
}
