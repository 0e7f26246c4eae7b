import { Budget } from '../diagnostics/budget.js';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { literal } from '../model/expression.js';
import { valueOf, type Span } from '../syntax/tree.js';
import { describeType } from '../values/form.js';
import type { Schema } from '../values/schema.js';
import {
  NULL,
  contains,
  isScalar,
  markSensitive,
  string,
  transform,
  valueAt,
  withValueAt,
  type Entries,
  type Path,
  type Value,
} from '../values/value.js';
import type { Context, TopologyScope } from './context.js';
import { bindDefault, bindInput, typingAt } from './expressions/bind.js';
import { isEphemeral, wantsAllInputs } from './expressions/inputs.js';
import { sizeOf } from './expressions/size.js';
import { TypingCache, fit, typeTree, type Typing } from './expressions/typing.js';
import type { ResolveOptions, SuppliedInput } from './options.js';
import { Reporter, withinLimits } from './report.js';
import type { Marker } from './secret-inputs.js';
import { isTextual } from './types/primitives.js';

export type InputOptions = Pick<ResolveOptions, 'purpose' | 'lenient' | 'inputsJinja'>;

/** Types one supplied input: reads it as its type, fills in defaults, marks it and checks it. */
export function typeInput(
  input: SuppliedInput,
  schema: Schema,
  options: InputOptions,
  noun = 'input',
): { value: Value; diagnostics: Diagnostic[] } {
  const report = new Reporter(options.lenient);
  const typing = { report, budget: new Budget(), cache: new TypingCache() };
  const value = withinLimits(() => typeSupplied(input, noun, schema, options, typing)) ?? NULL;
  return { value, diagnostics: report.diagnostics };
}

export function supplyInputs(scope: TopologyScope, { options, report, budget, secretInputs, shared }: Context): void {
  const latest = new Map<string, SuppliedInput>();
  for (const supplied of options.inputs) {
    if (scope.inputs.has(supplied.name)) latest.set(supplied.name, supplied);
    else if (!supplied.optional) {
      const message = `The template has no input '${supplied.name}', which ${supplied.from} gives.`;
      const span = supplied.kind === 'tree' ? (supplied.key ?? supplied.node) : undefined;
      report.error(span, 'unknown-input', message, report.suggest(supplied.name, scope.inputs.keys()));
    }
  }
  for (const [name, supplied] of latest) {
    const input = scope.inputs.get(name)!;
    const mark = secretInputs.known.markerOf(input.declaration.name);
    input.supplied = typeSupplied(
      supplied,
      'input',
      input.declaration.schema,
      options,
      { report, budget, cache: shared.typing },
      mark,
    );
  }
  for (const input of options.fillsMissingInputs ? scope.inputs.values() : [])
    if (input.declaration.required && !input.declaration.default) input.supplied ??= NULL;
}

/** Runs after everything is bound: as in xOpera, a required input that nothing reads may be left out. */
export function checkInputs(scope: TopologyScope, context: Context): void {
  for (const input of scope.inputs.values()) {
    const { name, required, default: fallback } = input.declaration;
    const { expression, schema } = bindInput(input, context, scope);
    if (input.supplied && !input.ephemeral)
      typingAt({ context, scope }).validate?.(expression, schema, { label: `the input '${name.text}'`, span: name });
    bindDefault(input, context, scope);
    if (!required || fallback || input.supplied || input.fed || isEphemeral(input, scope)) continue;
    if (scope.role === 'main' && !wantsAllInputs(context)) continue;
    const hint = scope.outer
      ? `Give it a default, or map a property of ${scope.outer.entity.label} to it and assign that property.`
      : scope.role === 'main'
        ? 'Give it in an inputs file (--inputs FILE), or give it a default.'
        : 'Give it a default.';
    const message = `The required input '${name.text}' has no value.`;
    // A part that is checked by itself may get the rest of its inputs, like its targets, from whatever completes it.
    const isPartial = context.options.purpose === 'validate' && context.options.allowDangling;
    context.report[input.used && !isPartial ? 'error' : 'warn'](name, 'missing-input', message, hint);
  }
}

/** The inputs as they are stored: what was supplied and nothing else, so that a changed default still applies. */
export function suppliedValues(scope: TopologyScope): Entries {
  const withoutDefaults = (part: Value): Value =>
    part.kind === 'map' ? { ...part, entries: part.entries.filter(([, child]) => !child.defaulted) } : part;
  return [...scope.inputs].flatMap(([name, { supplied, ephemeral }]) =>
    supplied && !ephemeral ? [[name, transform(supplied, withoutDefaults)] as const] : [],
  );
}

export function ephemeralNames(scope: TopologyScope): string[] | undefined {
  const names = [...scope.inputs].flatMap(([name, { ephemeral }]) => (ephemeral ? [name] : []));
  return names.length > 0 ? names : undefined;
}

function typeSupplied(
  input: SuppliedInput,
  noun: string,
  schema: Schema,
  options: InputOptions,
  typing: Typing,
  markByUse?: Marker,
): Value {
  const { report } = typing;
  const mark: Marker | undefined = input.secretPaths?.length
    ? (value) => input.secretPaths!.reduce(markSensitiveAt, markByUse?.(value) ?? value)
    : markByUse;
  const label = `the ${noun} '${input.name}' from ${input.from}`;
  const node = input.kind === 'value' || (input.kind === 'text' && isTextual(schema)) ? undefined : input.node;
  // In a pipeline, a variable that was never set arrives as empty text.
  if (input.kind === 'text' && node && input.text.trim() === '' && schema.type !== 'any')
    report.error(
      undefined,
      'bad-value',
      `${label} is empty, but must be ${describeType(schema)}.`,
      "To give it no value, write 'null'.",
    );
  const given = input.kind === 'value' ? input.value : input.kind === 'text' ? string(input.text) : NULL;
  typing.budget.earnForWritten(sizeOf(node ? valueOf(node) : given));
  const typed = node
    ? typeTree(node, schema, label, typing, mark)
    : fit(literal(mark?.(given) ?? given), schema, { label }, typing);
  const value = transform(typed.kind === 'literal' ? typed.value : NULL, (part) => {
    if (!isScalar(part) || part.defaulted) return part;
    const { authored, ...plain } = part;
    return options.inputsJinja ? { ...plain, authored: true } : plain;
  });
  if (options.inputsJinja === undefined) checkJinja(value, label, node, options, report);
  return value;
}

function markSensitiveAt(value: Value, path: Path): Value {
  const part = valueAt(value, path);
  return part ? withValueAt(value, path, markSensitive(part))! : value;
}

function checkJinja(
  value: Value,
  label: string,
  span: Span | undefined,
  options: InputOptions,
  report: Reporter,
): void {
  const holds = (pattern: RegExp): boolean =>
    contains(value, (part) => {
      const start = part.kind === 'string' && !part.defaulted ? part.text.search(/\{[{%]/) : -1;
      return start >= 0 && isScalar(part) && pattern.test(part.text.slice(start));
    });
  const hint =
    "Choose with --inputs-jinja on|off: 'on' lets Ansible expand inputs, as xOpera does; 'off' keeps them as text.";
  if (holds(/\b(?:lookup|query|q)\s{0,9}\(/)) {
    const severity = options.purpose === 'deploy' ? 'error' : 'warn';
    report[severity](span, 'inputs-jinja', `${label} holds a Jinja lookup, which needs --inputs-jinja on|off.`, hint);
  } else if (holds(/^/)) {
    report.warn(span, 'inputs-jinja', `${label} holds Jinja braces, which are passed on as text.`, hint);
  }
}
