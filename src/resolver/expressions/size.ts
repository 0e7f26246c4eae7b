import { LIMITS } from '../../diagnostics/limits.js';
import type { Expression } from '../../model/expression.js';
import { children, type Value } from '../../values/value.js';

interface Size {
  readonly values: number;
  readonly depth: number;
}

const LEAF: Size = { values: 1, depth: 0 };
/** Counting a small value again costs less than an entry in a weak map does. */
const WORTH_KEEPING = 32;
const sizes = new WeakMap<object, Size>();

/**
 * Why something is too large to use, if it is. Functions and defaults share their parts, so that a few lines can
 * stand for a value that no later step could walk.
 */
export function excess(subject: Expression | Value): string | undefined {
  const { values, depth } = sizeOf(subject);
  if (values > LIMITS.expandedValues) return `expands to more than the limit of ${LIMITS.expandedValues} values`;
  return depth > LIMITS.nestingDepth ? `is nested deeper than the limit of ${LIMITS.nestingDepth} levels` : undefined;
}

function sizeOf(subject: Expression | Value): Size {
  if (subject.kind === 'literal') return sizeOf(subject.value);
  if (subject.kind !== 'list' && subject.kind !== 'map' && subject.kind !== 'call') return LEAF;
  const known = sizes.get(subject);
  if (known) return known;
  const size = { values: 1, depth: 1 };
  for (const part of subject.kind === 'call' ? subject.args : children(subject as Value)) {
    const { values, depth } = sizeOf(part);
    size.values += values;
    size.depth = Math.max(size.depth, depth + 1);
  }
  if (size.values > WORTH_KEEPING) sizes.set(subject, size);
  return size;
}
