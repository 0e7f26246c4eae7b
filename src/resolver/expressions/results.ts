import { EvaluationError, callFunction } from '../../functions/table.js';
import { UNSET, literal, type Call, type Expression } from '../../model/expression.js';
import type { Span } from '../../syntax/tree.js';
import { ANY, type Schema } from '../../values/schema.js';
import { UNKNOWN, type Scalar } from '../../values/value.js';
import type { Bound, Site } from '../context.js';

/** Stands in for what could not be bound, so that one mistake is reported once. */
export const UNBOUND: Bound = { expression: literal(UNKNOWN), schema: ANY };

export const NO_VALUE: Bound = { expression: UNSET, schema: ANY };

/** What a reference to something missing gives. `--lenient` lets it through, as xOpera never evaluates some of them. */
export function missingValue({ context }: Site): Bound {
  return context.options.lenient ? NO_VALUE : UNBOUND;
}

/** A call, or its result if the arguments are all known already. */
export function apply(
  name: Call['name'],
  args: readonly Expression[],
  span: Span,
  site: Site,
  schema?: Schema,
): Expression {
  if (args.some(({ kind }) => kind !== 'literal' && kind !== 'unset'))
    return { kind: 'call', name, args, ...(schema && { schema }) };
  const values = args.map((argument) => (argument.kind === 'literal' ? argument.value : undefined));
  try {
    return literal(callFunction(name, values, schema));
  } catch (thrown) {
    if (!(thrown instanceof EvaluationError)) throw thrown;
    site.context.report.error(span, 'bad-call', `This cannot be evaluated: ${thrown.message}.`);
    return literal(UNKNOWN);
  }
}

export function authored(value: Scalar): Scalar {
  return { ...value, authored: true };
}
