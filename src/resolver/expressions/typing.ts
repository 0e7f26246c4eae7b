import type { Budget } from '../../diagnostics/budget.js';
import { LIMITS } from '../../diagnostics/limits.js';
import { conform, violations } from '../../functions/constraints.js';
import { TOSCA_1_FUNCTIONS } from '../../functions/table.js';
import { tosca2SpellingOf } from '../../functions/tosca-2.js';
import { UNSET, literal, type Expression } from '../../model/expression.js';
import { cached } from '../../support/cached.js';
import { child, hideInExcerpts, isTosca2, type ScalarNode, type Span, type TreeNode } from '../../syntax/tree.js';
import { holdsSecrets } from '../../values/conform.js';
import { describeType, hasForm } from '../../values/form.js';
import { childSchema, isOfAnotherType, type RecordField, type Schema } from '../../values/schema.js';
import {
  UNKNOWN,
  formatPath,
  isScalar,
  list,
  map,
  mapChildren,
  markSensitive,
  string,
  type Entries,
  type Path,
  type Value,
} from '../../values/value.js';
import type { Reporter } from '../report.js';
import type { Marker } from '../secret-inputs.js';
import { STRING } from '../types/primitives.js';
import type { Declaration } from '../types/schemas.js';
import { isCall, isTosca1Habit, readScalar, readsAsTosca1Call } from './literals.js';
import { VALUES_PER_CALL, isLarge, payFor, payForParts } from './size.js';
import { readStrictly } from './strict-values.js';

const INSTEAD_OF_GET_SECRET =
  'There is no get_secret. Use get_input, and give that input a command source in opera.config.yaml, or a vaulted inputs file.';

/** A value, or a part of one, as messages name and locate it. */
export interface Subject {
  /** "property 'port' of 'web'" */
  readonly label: string;
  readonly span?: Span;
  readonly path?: Path;
}

/** What typing a value needs from the place where it is written. */
export interface Typing {
  readonly report: Reporter;
  readonly budget: Budget;
  readonly cache: TypingCache;
  /** Binds a function call. Without it the value is a supplied input, which holds only data. */
  readonly call?: (call: TreeNode, schema: Schema) => Expression;
  /** Takes an expression that can be checked only once everything that it reads is bound. */
  readonly defer?: (expression: Expression, schema: Schema, subject: Subject) => void;
  /** Told of each part that has been fitted, for the validation clauses that its schema does not hold. */
  readonly validate?: (expression: Expression, schema: Schema, subject: Subject) => void;
  /** The text of a call that is a map's key. */
  readonly key?: (call: TreeNode) => string | undefined;
  readonly declarations?: ReadonlyMap<RecordField, Declaration>;
}

/** What typing remembers from one value to the next. */
export class TypingCache {
  /** Values without calls, which all instances share. */
  readonly constants = new Map<Schema, Map<TreeNode, Expression>>();
  /** Large values, such as inputs, as each type takes them. */
  readonly fitted = new Map<Value, Map<Schema, Expression>>();
  readonly defaultsInProgress = new Set<TreeNode>();
  readonly defaultedCopies = new Map<Value, Value>();
  callsBound = 0;
}

/** YAML as an expression of a type: calls bound, defaults filled in, secrets marked, and problems reported. */
export function typeTree(node: TreeNode, schema: Schema, label: string, typing: Typing, mark?: Marker): Expression {
  const { cache } = typing;
  const known = cached(cache.constants, schema, () => new Map());
  const constant = mark ? undefined : known.get(node);
  const subject = { label, span: node };
  if (constant) {
    payFor(constant, 'shared', subject, typing);
    return constant;
  }
  const callsBefore = cache.callsBound;
  const given = read(node, schema, subject, typing);
  const marked = mark && given.kind === 'literal' ? literal(mark(given.value)) : given;
  const expression = fit(marked, schema, subject, typing, node);
  if (!mark && cache.callsBound === callsBefore) known.set(node, expression);
  return expression;
}

/** Fits an expression to a type. `node` is where it is written, if it is. */
export function fit(given: Expression, schema: Schema, subject: Subject, typing: Typing, node?: TreeNode): Expression {
  const fitNew = (): Expression => {
    payFor(given, 'built', subject, typing);
    return fitPaid(given, schema, subject, typing, node);
  };
  if (given.kind !== 'literal' || !isLarge(given.value)) return fitNew();
  const fitted = cached(typing.cache.fitted, given.value, () => new Map());
  const known = fitted.get(schema);
  if (known) payFor(known, 'shared', subject, typing);
  return cached(fitted, schema, fitNew);
}

function fitPaid(given: Expression, schema: Schema, subject: Subject, typing: Typing, node?: TreeNode): Expression {
  if (node && schema.sensitive) hideInExcerpts(node);
  if (given.kind === 'unset') return given;
  const fitted = fitSet(given, schema, subject, typing, node);
  typing.validate?.(fitted, schema, subject);
  return fitted;
}

function fitSet(given: Expression, schema: Schema, subject: Subject, typing: Typing, node?: TreeNode): Expression {
  const guard = schema.sensitive || isSensitive(given) ? sensitive : (part: Expression) => part;
  const written = node && !(typing.call && isCall(node, schema)) ? node : undefined;
  const parts = fitParts(given, schema, subject, typing, written, guard);
  if (!parts) return fitWhole(guard(given), schema, subject, typing, written);
  const whole = guard(given.kind === 'literal' && given.value.defaulted ? defaulted(parts, typing) : parts);
  if (whole.kind !== 'literal') typing.defer?.(whole, { ...schema, entry: undefined, fields: undefined }, subject);
  else for (const problem of violations(whole.value, schema)) complain(subject, problem, typing);
  return whole;
}

export function sensitive(expression: Expression): Expression {
  if (expression.kind === 'unset' || isSensitive(expression)) return expression;
  if (expression.kind === 'literal') return literal(markSensitive(expression.value));
  return { kind: 'call', name: 'sensitive', args: [expression] };
}

export function listOf(items: readonly Expression[]): Expression {
  return items.every((item) => item.kind === 'literal')
    ? literal(list(items.map(({ value }) => value)))
    : { kind: 'list', items };
}

export function describe({ label, path = [] }: Subject): string {
  return path.length > 0 ? `${label}, at ${formatPath(path)},` : label;
}

function isSensitive(expression: Expression): boolean {
  if (expression.kind === 'literal') return expression.value.sensitive === true;
  return expression.kind === 'call' && expression.name === 'sensitive';
}

function mapOf(all: Entries<Expression>, hasIntegerKeys: boolean): Expression {
  const keys = hasIntegerKeys ? ({ integerKeys: true } as const) : undefined;
  const entries = all.filter(([, part]) => part.kind !== 'unset');
  const values = entries.flatMap(([key, part]) => (part.kind === 'literal' ? [[key, part.value] as const] : []));
  return values.length === entries.length ? literal({ ...map(values), ...keys }) : { kind: 'map', entries, ...keys };
}

function read(node: TreeNode, schema: Schema, subject: Subject, typing: Typing): Expression {
  if (node.kind === 'scalar') {
    if (typing.call && isTosca2(node)) return literal(readStrictly(node, schema, subject.label, typing.report));
    const value = readScalar(node, schema, !typing.call);
    if (typing.call && schema.type === 'string' && node.core !== 'string' && node.core !== 'null') {
      const message = `${subject.label} needs a string here, so this ${node.core} is taken as text, as it is written.`;
      typing.report.warn(node, 'taken-as-string', message, 'Put it in quotes.');
    }
    return literal(typing.call && isScalar(value) ? { ...value, authored: true } : value);
  }
  if (node.kind === 'list') {
    return listOf(node.items.map((item, index) => read(item, childSchema(schema, index), subject, typing)));
  }
  if (!typing.call || !isCall(node, schema)) {
    if (typing.call && schema.type === 'any' && child(node, 'get_secret'))
      typing.report.warn(node, 'bad-call', `${subject.label} is passed on as a map.`, INSTEAD_OF_GET_SECRET);
    if (typing.call && isTosca2(node) && isTosca1Habit(node, schema)) {
      const { key } = node.entries[0]!;
      typing.report.error(key, 'bad-call', `'${key.text}' is a call of TOSCA 1.3.`, tosca2SpellingOf(key.text));
      return literal(UNKNOWN);
    }
    if (typing.call && isTosca2(node) && schema.type === 'any' && readsAsTosca1Call(node, schema)) {
      const { key } = node.entries[0]!;
      const message = `${subject.label} is passed on as a map, as '${key.text}' is no call in TOSCA 2.0.`;
      typing.report.warn(key, 'bad-call', message, tosca2SpellingOf(key.text));
    }
    const keys = node.entries.map(({ key }) => readKey(key, schema, subject, typing));
    if (keys.includes(undefined)) return literal(UNKNOWN);
    for (const [at, { key }] of node.entries.entries())
      if (key.structure && keys.some((other, index) => index !== at && other === keys[at]))
        typing.report.error(key, 'duplicate-key', 'This call gives a key that its map has already.');
    return mapOf(
      node.entries.map(({ value }, at) => [keys[at]!, read(value, childSchema(schema, keys[at]!), subject, typing)]),
      node.entries.some(({ key }) => key.core === 'integer'),
    );
  }
  typing.cache.callsBound++;
  payForParts(VALUES_PER_CALL, subject, typing);
  return typing.call(node, schema);
}

/** Unset if it is a call whose result is not known. */
function readKey(key: ScalarNode, schema: Schema, subject: Subject, typing: Typing): string | undefined {
  if (key.structure) {
    typing.cache.callsBound++;
    return typing.key?.(key.structure);
  }
  if (typing.call && isTosca2(key) && schema.type === 'map')
    readStrictly(key, schema.key ?? STRING, `a key of ${subject.label}`, typing.report);
  return key.text;
}

/** Unset if the expression is not a list or map of the kind that the type asks for. */
function fitParts(
  expression: Expression,
  schema: Schema,
  subject: Subject,
  typing: Typing,
  node: TreeNode | undefined,
  guard: (part: Expression) => Expression,
): Expression | undefined {
  const value = expression.kind === 'literal' ? expression.value : undefined;
  const below = (step: string | number, span: Span | undefined): Subject => ({
    label: subject.label,
    span: span ?? subject.span,
    path: [...(subject.path ?? []), step],
  });
  if (schema.type === 'list') {
    const items = expression.kind === 'list' ? expression.items : value?.kind === 'list' && value.items.map(literal);
    const nodes = node?.kind === 'list' ? node.items : [];
    const entry = childSchema(schema, 0);
    return items
      ? listOf(items.map((item, at) => fitPaid(guard(item), entry, below(at, nodes[at]), typing, nodes[at])))
      : undefined;
  }
  const entries =
    expression.kind === 'map'
      ? expression.entries
      : value?.kind === 'map' && value.entries.map(([key, inner]) => [key, literal(inner)] as const);
  if (!entries || (schema.type !== 'map' && schema.type !== 'record')) return undefined;
  const written = new Map(node?.kind === 'map' ? node.entries.map((each) => [each.key.text, each]) : []);
  const fitted = entries.map(([key, inner]): [string, Expression] => {
    const source = written.get(key);
    const atKey = below(key, source?.key);
    if (schema.key) fitPaid(literal(string(key)), schema.key, atKey, typing);
    // A data type with no properties at all stands for any map.
    if (schema.fields?.length && !schema.fields.some(({ name }) => name === key)) {
      const hint = hintFor(
        key,
        schema.fields.map(({ name }) => name),
        typing,
      );
      const message = `${describe(subject)} has a field '${key}' that ${schema.name} does not define.`;
      if (source && holdsSecrets(schema)) hideInExcerpts(source.value);
      typing.report.errorUnlessLenient(atKey.span, 'unknown-field', message, hint);
    }
    return [key, fitPaid(guard(inner), childSchema(schema, key), below(key, source?.value), typing, source?.value)];
  });
  payForParts(schema.fields?.length ?? 0, subject, typing);
  const isOfItsType = !isOfAnotherType(
    entries.map(([key]) => key),
    schema,
  );
  for (const field of schema.fields ?? []) {
    if (entries.some(([key]) => key === field.name)) continue;
    const fallback = isOfItsType && defaultOf(field, typing);
    if (fallback) {
      payFor(fallback, 'built', subject, typing);
      fitted.push([field.name, fallback]);
    } else if (isOfItsType && field.required && !field.schema.computed && !written.has(field.name)) {
      typing.report.errorUnlessLenient(
        subject.span,
        'missing-field',
        `${describe(subject)} lacks the required field '${field.name}'.`,
      );
    }
  }
  const given = value ?? expression;
  return mapOf(fitted, schema.key ? schema.key.type === 'integer' : 'integerKeys' in given);
}

function fitWhole(
  expression: Expression,
  schema: Schema,
  subject: Subject,
  typing: Typing,
  node: TreeNode | undefined,
): Expression {
  if (node && holdsSecrets(schema)) hideInExcerpts(node);
  if (expression.kind !== 'literal') {
    typing.defer?.(expression, schema, subject);
    return expression;
  }
  if (schema.type === 'any' && !schema.constraints) return expression;
  const { value, problems } = conform(expression.value, schema);
  if (
    node &&
    problems.length === 0 &&
    value.kind !== 'null' &&
    value.kind !== 'unknown' &&
    !hasForm(expression.value, schema)
  ) {
    const message = `${describe(subject)} must be ${describeType(schema)}, and is converted to one.`;
    // Winery writes every number and boolean in quotes.
    typing.report[isScalar(value) ? 'warn' : 'errorUnlessLenient'](
      subject.span,
      'converted',
      message,
      'Write it as its type.',
    );
  }
  const lone = node?.kind === 'map' && node.entries.length === 1 ? node.entries[0]!.key.text : undefined;
  for (const { message } of problems) complain(subject, message, typing, lone && hintFor(lone, [], typing));
  return value === expression.value ? expression : literal(value);
}

function defaultOf(field: RecordField, typing: Typing): Expression | undefined {
  const node = typing.call && typing.declarations?.get(field)?.default;
  if (!node) return field.default && defaulted(literal(field.default), typing);
  const label = `the default of '${field.name}'`;
  const { defaultsInProgress } = typing.cache;
  if (defaultsInProgress.has(node) || defaultsInProgress.size > LIMITS.nestingDepth) {
    typing.report.error(node, 'cycle', `${label} never ends, as its data type's defaults contain it again.`);
    return UNSET;
  }
  defaultsInProgress.add(node);
  const expression = typeTree(node, field.schema, label, typing);
  defaultsInProgress.delete(node);
  return defaulted(expression, typing);
}

function defaulted(expression: Expression, { cache }: Typing): Expression {
  if (expression.kind !== 'literal') return expression;
  return literal(cached(cache.defaultedCopies, expression.value, () => markDefaulted(expression.value)));
}

/** A part that is marked already stays shared. */
function markDefaulted(value: Value): Value {
  return value.defaulted ? value : { ...mapChildren(value, markDefaulted), defaulted: true };
}

/** For a key that is neither one of `fields` nor a function. */
function hintFor(key: string, fields: readonly string[], { report }: Typing): string | undefined {
  return key === 'get_secret' ? INSTEAD_OF_GET_SECRET : report.suggest(key, [...fields, ...TOSCA_1_FUNCTIONS]);
}

function complain(subject: Subject, problem: string, { report }: Typing, hint?: string): void {
  report.errorUnlessLenient(subject.span, 'bad-value', `${describe(subject)} ${problem}.`, hint);
}
