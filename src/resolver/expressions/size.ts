import type { Budget, Extent } from '../../diagnostics/budget.js';
import { LIMITS } from '../../diagnostics/limits.js';
import type { Expression } from '../../model/expression.js';
import type { Span } from '../../syntax/tree.js';
import type { Value } from '../../values/value.js';
import type { Reporter } from '../report.js';

interface Size extends Extent {
  readonly depth: number;
}

interface Payer {
  readonly budget: Budget;
  readonly report: Reporter;
}

interface Cause {
  readonly label: string;
  readonly span?: Span;
}

/** Binding a function, an activity or a condition takes about as long as fitting this many values. */
export const VALUES_PER_CALL = 10;

const LEAF: Size = { values: 1, characters: 0, depth: 0 };
/** Each read is followed, checked and recorded. */
const READ: Size = { ...LEAF, values: 4 };
/** Counting a small value again costs less than an entry in a weak map does. */
const WORTH_KEEPING = 32;
const sizes = new WeakMap<object, Size>();

/** Takes a number of parts from the budget, or ends the resolution. */
export function payForParts(values: number, { label, span }: Cause, { budget, report }: Payer): void {
  if (!budget.spend({ values, characters: 0 })) report.tooLarge(span, budget.refusalFor(label));
}

/** Takes one use of a value from the budget, or ends the resolution. */
export function payFor(subject: Expression | Value, use: 'built' | 'shared', cause: Cause, payer: Payer): void {
  const { budget, report } = payer;
  const size = sizeOf(subject);
  if (size.depth > LIMITS.nestingDepth) {
    report.tooLarge(cause.span, `${cause.label} is nested deeper than the limit of ${LIMITS.nestingDepth} levels.`);
  }
  if (use === 'shared' && !isWalkable(subject)) {
    report.tooLarge(cause.span, `${cause.label} expands to more than the limit of ${LIMITS.expandedValues} values.`);
  }
  if (!budget.spend(size, use)) report.tooLarge(cause.span, budget.refusalFor(cause.label));
}

/** Functions and defaults share their parts, so that a few lines can stand for a value that no later step could walk. */
export function isWalkable(subject: Expression | Value): boolean {
  const { values, depth } = sizeOf(subject);
  return values <= LIMITS.expandedValues && depth <= LIMITS.nestingDepth;
}

export const isLarge = (value: Value): boolean => sizeOf(value).values > WORTH_KEEPING;

export function sizeOf(subject: Expression | Value): Size {
  if (subject.kind === 'literal') return sizeOf(subject.value);
  if (subject.kind === 'property' || subject.kind === 'attribute') return READ;
  if (subject.kind !== 'list' && subject.kind !== 'map' && subject.kind !== 'call') {
    return 'text' in subject ? { values: 1, characters: subject.text.length, depth: 0 } : LEAF;
  }
  const known = sizes.get(subject);
  if (known) return known;
  const size = { values: 1, characters: 0, depth: 1 };
  const add = (part: Expression | Value): void => {
    const { values, characters, depth } = sizeOf(part);
    size.values += values;
    size.characters += characters;
    size.depth = Math.max(size.depth, depth + 1);
  };
  if (subject.kind !== 'map') for (const part of subject.kind === 'call' ? subject.args : subject.items) add(part);
  else {
    for (const [key, part] of subject.entries) {
      size.characters += key.length;
      add(part);
    }
  }
  if (size.values > WORTH_KEEPING) sizes.set(subject, size);
  return size;
}
