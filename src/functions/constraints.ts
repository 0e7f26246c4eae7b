// Applies a boolean expression to a value: a constraint of its schema, or a clause of a filter.
import type { Clause } from '../model/clauses.js';
import type { Expression } from '../model/expression.js';
import { MASK } from '../support/placeholders.js';
import { conformWith, type Problem } from '../values/conform.js';
import type { ComparisonName } from '../values/expression.js';
import { quote } from '../values/quote.js';
import { splitAmount } from '../values/scalar-unit.js';
import type { Schema } from '../values/schema.js';
import { UNKNOWN, hasSensitive, hasUnknown, isScalar, markSensitive, type Value } from '../values/value.js';
import { EvaluationError } from './arguments.js';
import type { Demand } from './comparisons.js';
import { falseCall, spell } from './failures.js';
import { FUNCTIONS } from './table.js';

/**
 * Fits a run-time value to its schema: converts where nothing is lost, marks secrets and checks constraints.
 * What does not fit stays as it is, with a problem. Null and unknown fit everywhere; no default is filled in.
 */
export function conform(value: Value, schema: Schema): { value: Value; problems: Problem[] } {
  return conformWith(violations, value, schema);
}

/** How a value breaks the constraints of its schema. */
export function violations(value: Value, schema: Schema): string[] {
  const own = schema.constraints?.flatMap((constraint) => violation(value, schema, constraint) ?? []) ?? [];
  const number = schema.units && isScalar(value) ? splitAmount(value.text)?.number : undefined;
  if (!number) return own;
  return [...violations(value.sensitive ? markSensitive(number) : number, schema.units!.schema), ...own];
}

/** How a value breaks a constraint, worded to follow the value's name: "must be at least 3, but is 2". */
export function violation(value: Value, schema: Schema, constraint: Expression): string | undefined {
  const demand = unmetDemand(value, schema, constraint);
  if (!demand) return undefined;
  const secret = schema.sensitive === true || hasSensitive(value);
  return `must ${demand(secret)}${secret ? '' : `, but is ${quote(value)}`}`;
}

export function satisfies(value: Value, schema: Schema, constraint: Expression): boolean {
  return unmetDemand(value, schema, constraint) === undefined;
}

/** The operator and operand of a call that compares something with a constant. */
export function clauseOf(expression: Expression): Clause | undefined {
  if (expression.kind !== 'call' || FUNCTIONS[expression.name].kind !== 'comparison') return undefined;
  const operand = expression.args[1];
  return operand?.kind === 'literal'
    ? { operator: expression.name as ComparisonName, operand: operand.value }
    : undefined;
}

/** The same, if what it compares is the tested value itself. */
export function testedClauseOf(expression: Expression): Clause | undefined {
  return expression.kind === 'call' && expression.args[0]?.kind === 'tested' ? clauseOf(expression) : undefined;
}

function unmetDemand(value: Value, schema: Schema, constraint: Expression): Demand | undefined {
  const clause = testedClauseOf(constraint);
  if (!clause) return unmetClause(value, schema, constraint);
  const { operator, operand } = clause;
  return hasUnknown(value) || hasUnknown(operand) ? undefined : FUNCTIONS[operator].compare(value, operand, schema);
}

function unmetClause(value: Value, schema: Schema, constraint: Expression): Demand | undefined {
  try {
    const failed = falseCall(constraint, { read: () => UNKNOWN, parameter: () => UNKNOWN, tested: { value, schema } });
    // The constants of a secret's clause may be the very values that it is allowed.
    return failed && ((secret) => `pass ${spell(failed, secret ? () => MASK : quote)}`);
  } catch (thrown) {
    if (!(thrown instanceof EvaluationError)) throw thrown;
    return () => `be a value that its validation can test (${thrown.message})`;
  }
}
