import { conform } from '../../functions/constraints.js';
import type { Clause } from '../../model/clauses.js';
import type { ConstraintClause } from '../../syntax/definitions.js';
import type { TreeNode } from '../../syntax/tree.js';
import type { ComparisonName } from '../../values/expression.js';
import { describeType, hasForm, isUnbounded } from '../../values/form.js';
import { compareValues } from '../../values/meaning.js';
import { compilePattern } from '../../values/pattern.js';
import { quote } from '../../values/quote.js';
import { ANY, type Schema } from '../../values/schema.js';
import { children, isScalar, list, string, type Value } from '../../values/value.js';
import { isCall, readData } from '../expressions/literals.js';
import type { Reporter } from '../report.js';
import { INTEGER, STRING, isCollection, isTextual } from './primitives.js';

/** The value of a function call in an operand. Unset if it has none. */
export type OperandCall = (call: TreeNode) => Value | undefined;

/** A clause with its operand read as the type that it constrains. One that cannot apply is reported and dropped. */
export function readClause(
  { operator, operand, span }: ConstraintClause,
  schema: Schema,
  evaluate: OperandCall,
  report: Reporter,
): Clause | undefined {
  if (operator === 'schema') {
    report.ignored(span, 'This schema is not checked.');
    return undefined;
  }
  if (schema.type !== 'any' && !appliesTo(operator, schema)) {
    report.errorUnlessLenient(span, 'bad-constraint', `'${operator}' cannot constrain a value of type ${schema.type}.`);
    return undefined;
  }
  const wanted = operandSchema(operator, schema);
  const readOne = (node: TreeNode): Value | undefined => {
    if (operator === 'in_range' && node.kind === 'scalar' && node.text === 'UNBOUNDED') return string(node.text);
    const given = isCall(node, ANY) ? evaluate(node) : readData(node, wanted);
    const value = given && isCall(node, ANY) ? conform(given, wanted).value : given;
    if (!value || value.kind === 'unknown' || value.kind === 'null' || fitsAsOperand(value, wanted)) return value;
    const message = `The operand of '${operator}' must be ${describeType(wanted)}, but is ${quote(value)}.`;
    report.errorUnlessLenient(node, 'bad-constraint', message);
    return undefined;
  };
  const several = operator === 'in_range' || operator === 'valid_values';
  const value = several && operand.kind === 'list' ? all(operand.items.map(readOne)) : readOne(operand);
  const flaw = value && flawOf({ operator, operand: value }, wanted);
  if (flaw) report.errorUnlessLenient(operand, 'bad-constraint', flaw);
  return value && !flaw ? { operator, operand: value } : undefined;
}

function appliesTo(operator: ComparisonName, schema: Schema): boolean {
  if (operator === 'equal' || operator === 'valid_values') return true;
  if (operator === 'pattern') return isTextual(schema);
  if (operator.endsWith('length')) return isTextual(schema) || isCollection(schema);
  return schema.type === 'range' ? operator === 'in_range' : !isCollection(schema) && schema.type !== 'boolean';
}

function operandSchema(operator: ComparisonName, schema: Schema): Schema {
  if (operator === 'pattern') return STRING;
  return operator.endsWith('length') || (operator === 'in_range' && schema.type === 'range') ? INTEGER : schema;
}

function fitsAsOperand(value: Value, schema: Schema): boolean {
  const isNumber = (kind: string): boolean => kind === 'integer' || kind === 'float';
  return hasForm(value, schema) || (isNumber(value.kind) && isNumber(schema.type));
}

function flawOf({ operator, operand }: Clause, schema: Schema): string | undefined {
  if (operator === 'pattern' && isScalar(operand) && !compilePattern(operand.text)) {
    return `${quote(operand)} is not a valid regular expression.`;
  }
  const [lower, upper] = operator === 'in_range' ? children(operand) : [];
  const reversed = lower && upper && !isUnbounded(upper) && compareValues(lower, upper, schema) > 0;
  return reversed ? 'The lower bound of in_range is above its upper bound.' : undefined;
}

function all(items: readonly (Value | undefined)[]): Value | undefined {
  return items.every((item) => item !== undefined) ? list(items) : undefined;
}
