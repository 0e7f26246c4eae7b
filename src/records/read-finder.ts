import { memoizeDeep } from '../graph/memo.js';
import { readKey, readsOf, type Expression, type Read } from '../model/expression.js';
import type { Spec } from '../model/topology.js';
import { declarationOf } from './fields.js';

export type ReadFinder = (expressions: readonly Expression[]) => Read[];

/**
 * Finds the reads that match among those in some expressions, those in the declarations that they read, and so on.
 * It does not look again behind a read where it found none, so the searches along a chain of reads add up to one.
 */
export function readFinder(specOf: (id: string) => Spec | undefined, matches: (read: Read) => boolean): ReadFinder {
  const cleared = new Set<string>();
  const sourcesOf = (read: Read): Read[] => {
    const spec = specOf(read.instance);
    const field = spec && declarationOf(spec, read);
    return field ? readsOf(field.expression) : [];
  };
  return (expressions) => {
    const found: Read[] = [];
    const leadsToMatch: (read: Read) => boolean | undefined = memoizeDeep<Read, boolean>(
      readKey,
      (read) => (cleared.has(readKey(read)) ? [] : sourcesOf(read)),
      (read) => {
        if (cleared.has(readKey(read))) return false;
        if (matches(read)) found.push(read);
        else if (sourcesOf(read).every((source) => leadsToMatch(source) === false)) cleared.add(readKey(read));
        return !cleared.has(readKey(read));
      },
    );
    for (const read of expressions.flatMap(readsOf)) leadsToMatch(read);
    return found;
  };
}
