import { conform } from '../functions/constraints.js';
import { EvaluationError } from '../functions/table.js';
import { findSlot, literal, mapReads, readKey, readsOf, type Read } from '../model/expression.js';
import type { Field, Spec } from '../model/topology.js';
import { hasUnknown } from '../values/value.js';
import type { Check, Context, Entity, InstanceOrLink } from './context.js';
import { payFor } from './expressions/size.js';
import { slotName, writtenNode } from './expressions/slots.js';
import { orUnknown, staticEvaluator, type StaticEvaluator } from './expressions/static.js';
import { describe } from './expressions/typing.js';

/** Checks what could not be checked while it was bound: cycles of reads, and the values that reads give. */
export function checkValues(specs: ReadonlyMap<InstanceOrLink, Spec>, context: Context): void {
  const byId = new Map([...specs.values()].map((spec) => [spec.id, spec]));
  const fieldOf = (read: Read): Field | undefined => {
    const spec = byId.get(read.instance);
    return spec && findSlot(read.kind === 'property' ? spec.properties : spec.attributes, read);
  };
  checkReadCycles(specs, fieldOf, context);
  const evaluator = staticEvaluator((read) => (read.kind === 'property' ? fieldOf(read)?.expression : undefined));
  for (const check of context.bindingCache.checks) run(check, evaluator, context);
  const declared = staticEvaluator((read) => fieldOf(sourceOf(read, fieldOf))?.expression);
  for (const [{ entity }, spec] of specs) payForReads(spec, entity, declared, context);
}

/** Checks take an attribute as unknown. Until it is reported it has its declared value, which may be of any size. */
function payForReads(spec: Spec, { label, name }: Entity, declared: StaticEvaluator, context: Context): void {
  for (const fields of [spec.properties, spec.attributes, ...spec.operations.map(({ inputs }) => inputs)]) {
    for (const { expression } of fields) {
      if (expression.kind === 'literal' || expression.kind === 'unset') continue;
      const value = readsOf(expression).length > 0 && orUnknown(declared, expression);
      if (value) payFor(value, 'shared', { label: `a value of ${label}`, span: name }, context);
    }
  }
}

/** An attribute with no value of its own is the copy of the property of its name. */
function sourceOf(read: Read, fieldOf: (read: Read) => Field | undefined): Read {
  const isCopy = read.kind === 'attribute' && (fieldOf(read)?.expression.kind ?? 'unset') === 'unset';
  return isCopy ? { ...read, kind: 'property' } : read;
}

function run({ expression, schema, subject, clauses }: Check, evaluator: StaticEvaluator, context: Context): void {
  const { report } = context;
  try {
    const value = evaluator(expression);
    if (value) payFor(value, 'shared', subject, context);
    if (!value || (schema.type === 'any' && !schema.constraints && !clauses)) return;
    const constraints = clauses?.map((clause) => mapReads(clause, (read) => literal(evaluator(read))));
    const reads = clauses ? [expression, ...clauses].flatMap(readsOf) : [];
    if (reads.some((read) => hasUnknown(evaluator(read)))) {
      const message = `${describe(subject)} is not held to a validation clause that reads SELF or an input, as a value that it needs is known only later.`;
      report.ignored(subject.span, message, 'A clause that reads only $value is also checked at run time.');
    }
    const checked = constraints ? { ...schema, constraints, entry: undefined, fields: undefined } : schema;
    for (const { path, message } of conform(value, checked).problems) {
      const part = { ...subject, path: [...(subject.path ?? []), ...path] };
      report.errorUnlessLenient(subject.span, 'bad-value', `${describe(part)} ${message}.`);
    }
  } catch (thrown) {
    if (!(thrown instanceof EvaluationError)) throw thrown;
    report.error(subject.span, 'bad-call', `${describe(subject)} cannot be evaluated: ${thrown.message}.`);
  }
}

function checkReadCycles(
  specs: ReadonlyMap<InstanceOrLink, Spec>,
  fieldOf: (read: Read) => Field | undefined,
  { report }: Context,
): void {
  const readers = new Map<string, { instanceOrLink: InstanceOrLink; read: Read; reads: readonly Read[] }>();
  for (const [instanceOrLink, { id, properties, attributes }] of specs) {
    const add = (kind: Read['kind'], { name, capability, expression }: Field): void => {
      if (expression.kind === 'literal' || expression.kind === 'unset') return;
      const read = { kind, instance: id, name, capability };
      readers.set(readKey(read), { instanceOrLink, read, reads: readsOf(expression) });
    };
    for (const field of properties) add('property', field);
    for (const field of attributes) add('attribute', field);
  }
  report.cycles(
    'functions',
    readers.keys(),
    (key) => readers.get(key)!.reads.map((read) => readKey(sourceOf(read, fieldOf))),
    (key) => {
      const {
        instanceOrLink: { entity },
        read,
      } = readers.get(key)!;
      return {
        label: `'${slotName(read)}' of ${entity.label}`,
        span: writtenNode(entity, read.kind, read) ?? entity.name,
      };
    },
  );
}
