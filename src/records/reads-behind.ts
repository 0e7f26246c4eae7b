import { readKey, readsOf, type Expression, type Read } from '../model/expression.js';
import type { Spec } from '../model/topology.js';
import { declarationOf } from './fields.js';

/** The reads in some expressions, those in the declarations that they read, and so on. */
export function readsBehind(expressions: readonly Expression[], specOf: (id: string) => Spec | undefined): Read[] {
  const found = new Map(expressions.flatMap(readsOf).map((read) => [readKey(read), read]));
  for (const read of found.values()) {
    const spec = specOf(read.instance);
    const field = spec && declarationOf(spec, read);
    for (const inner of field ? readsOf(field.expression) : []) found.set(readKey(inner), inner);
  }
  return [...found.values()];
}
