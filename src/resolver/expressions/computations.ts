import { FUNCTIONS } from '../../functions/table.js';
import type { Sort, Tosca2Function } from '../../functions/tosca-2.js';
import type { Call, Expression } from '../../model/expression.js';
import { cached } from '../../support/cached.js';
import { counted } from '../../support/words.js';
import type { CallSyntax, Span, TreeNode } from '../../syntax/tree.js';
import { describeType, hasForm } from '../../values/form.js';
import { hasUnits } from '../../values/scalar-unit.js';
import { ANY, type Schema } from '../../values/schema.js';
import { isScalar } from '../../values/value.js';
import type { Bound, Site } from '../context.js';
import { FLOAT, INTEGER, PRIMITIVES, STRING, isCollection, isTextual } from '../types/primitives.js';
import { UNBOUND, apply } from './results.js';
import { isAssignable } from './strict-values.js';

// Calls of the TOSCA 2.0 functions that compute: their arguments are checked by type, and the result gets one.

/** Binds the arguments of a call, which may be calls themselves. */
export interface ArgumentBinder {
  /** With the type of what it reads or is. `expected` says what units a written amount has. */
  value(node: TreeNode, expected: Schema): Bound;
  /** A number keeps the spelling that it is written in. */
  text(node: TreeNode): Expression;
}

const isNumber = ({ type }: Schema): boolean => type === 'integer' || type === 'float';
const isList = ({ type }: Schema): boolean => type === 'list' || type === 'range';
const isMap = ({ type }: Schema): boolean => type === 'map' || type === 'record';

const SORTS: Record<Sort, readonly [noun: string, admits: (schema: Schema) => boolean]> = {
  any: ['any value', () => true],
  boolean: ['true or false', ({ type }) => type === 'boolean'],
  integer: ['an integer', ({ type }) => type === 'integer'],
  number: ['a number', isNumber],
  amount: ['a number or a scalar', (schema) => isNumber(schema) || hasUnits(schema)],
  ordered: ['a number, a text, a version, a timestamp or a scalar', (schema) => isNumber(schema) || isTextual(schema)],
  string: ['a text', isTextual],
  text: ['a text or a number', (schema) => !isCollection(schema)],
  list: ['a list', isList],
  map: ['a map', isMap],
  collection: ['a list or a map', isCollection],
  sequence: ['a text or a list', (schema) => isTextual(schema) || isList(schema)],
  sized: ['a text, a list or a map', (schema) => isTextual(schema) || isCollection(schema)],
};

const TEXT_FUNCTIONS = ['concat', 'join', 'token'];
const PAIRED = ['equal', 'greater_than', 'greater_or_equal', 'less_than', 'less_or_equal', 'sum', 'difference'];

/** Whether two values of this type compare otherwise than their texts do. */
const hasOwnOrder = (schema: Schema): boolean =>
  hasUnits(schema) || schema.type === 'version' || schema.type === 'timestamp';

export function bindComputation(
  { name, args }: CallSyntax,
  { stored, takes, arity = FUNCTIONS[stored].arity }: Tosca2Function,
  destination: Schema,
  site: Site,
  bind: ArgumentBinder,
): Bound {
  const refuse = (span: Span, flaw: string): Bound => (
    site.context.report.error(span, 'bad-call', `$${name.text} ${flaw}.`),
    UNBOUND
  );
  const [min, max] = arity;
  if (args.length < min || args.length > max)
    return refuse(
      name,
      `takes ${max === Infinity ? 'at least ' : ''}${min === max || max === Infinity ? counted(min, 'argument') : `${min} to ${max} arguments`}`,
    );

  const isArithmetic = takes[0] === 'amount';
  const expected = isArithmetic && hasUnits(destination) ? destination : ANY;
  const isWrittenText = (node: TreeNode): boolean =>
    TEXT_FUNCTIONS.includes(stored) && (node.kind === 'scalar' || (node.kind === 'list' && stored === 'join'));
  const bound = args.map((node, at): Bound =>
    isWrittenText(node)
      ? { expression: bind.text(node), schema: PRIMITIVES.get(node.kind === 'scalar' ? node.core : 'list')! }
      : bind.value(node, at === 0 || PAIRED.includes(stored) ? expected : ANY),
  );
  const own = (PAIRED.includes(stored) ? bound : [bound[0]!]).map(({ schema }) => schema).find(hasOwnOrder);
  const subject =
    own ?? (isArithmetic && bound[0]!.schema.type === 'string' && hasUnits(expected) ? expected : bound[0]!.schema);
  const joinsLists = name.text === 'concat' && bound.some(({ schema }) => isList(schema));

  for (const [at, { expression, schema }] of bound.entries()) {
    const isLikeSubject = at === 0 || PAIRED.includes(stored);
    const isWrittenAmount = isLikeSubject && hasOwnOrder(subject) && schema.type === 'string';
    if (
      isWrittenAmount &&
      expression.kind === 'literal' &&
      expression.value.kind === 'string' &&
      !hasForm(expression.value, { ...subject, units: subject.units && { ...subject.units, schema: FLOAT } })
    )
      return refuse(args[at]!, `needs ${describeType(subject)} here`);
    const [noun, admits] = SORTS[joinsLists ? 'list' : takes[Math.min(at, takes.length - 1)]!];
    if (schema.type === 'any' || isWrittenAmount) continue;
    if (!admits(schema)) return refuse(args[at]!, `needs ${noun} here, not ${describeType(schema)}`);
    if (isLikeSubject && !areAlike(schema, subject))
      return refuse(args[at]!, `needs ${describeType(subject)} here, not ${describeType(schema)}`);
  }

  const expressions = bound.map(({ expression }) => expression);
  if (TEXT_FUNCTIONS.includes(stored) && !joinsLists)
    return {
      expression: apply(stored === 'token' ? tokenFunction(expressions[1]!) : stored, expressions, name, site),
      schema: STRING,
    };
  // A call without a type is about the tested value, if there is one.
  const about =
    expressions[0]?.kind === 'tested' && subject === site.tested
      ? undefined
      : hasOwnOrder(subject) || isCollection(subject)
        ? subject
        : site.tested && ANY;
  const called = joinsLists ? 'append' : stored;
  return {
    expression: apply(called, expressions, name, site, about),
    schema: isArithmetic ? arithmeticResult(stored, subject, bound) : (PRIMITIVES.get(FUNCTIONS[called].result) ?? ANY),
  };
}

function areAlike(schema: Schema, subject: Schema): boolean {
  if (isNumber(schema)) return isNumber(subject) || hasUnits(subject) || subject.type === 'any';
  return schema.type === 'null' || isAssignable(schema, subject) || isAssignable(subject, schema);
}

/** With one separator both versions split alike, so a respelt template keeps its expression. */
function tokenFunction(separators: Expression): Call['name'] {
  const isOne = separators.kind === 'literal' && isScalar(separators.value) && [...separators.value.text].length === 1;
  return isOne ? 'token' : 'token_by_characters';
}

const unconstrained = new WeakMap<Schema, Schema>();

function arithmeticResult(name: Call['name'], subject: Schema, args: readonly Bound[]): Schema {
  const { type, units } = subject;
  if (hasUnits(subject)) return cached(unconstrained, subject, () => ({ type, ...(units && { units }) }));
  if (args.some(({ schema }) => schema.type === 'any')) return ANY;
  return name !== 'quotient' && args.every(({ schema }) => schema.type === 'integer') ? INTEGER : FLOAT;
}
