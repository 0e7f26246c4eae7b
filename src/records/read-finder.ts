import { memoizeDeep } from '../graph/memo.js';
import { readKey, readsOf, type Expression, type Read } from '../model/expression.js';
import type { Spec } from '../model/topology.js';
import { declarationOf } from './fields.js';

export type ReadFinder = (expressions: readonly Expression[]) => Read[];

/**
 * Finds the reads that match among those in some expressions, those in the declarations that they read, and so on.
 * It does not look again behind a read where it found none, so the searches along a chain of reads add up to one.
 * If what `matches` can change, `versionOf` must give something new once it has for a read, or for one behind it.
 */
export function readFinder(
  specOf: (id: string) => Spec | undefined,
  matches: (read: Read) => boolean,
  versionOf: (read: Read) => unknown = () => true,
): ReadFinder {
  const cleared = new Map<string, unknown>();
  const isCleared = (read: Read): boolean => cleared.get(readKey(read)) === versionOf(read);
  const sourcesOf = (read: Read): Read[] => {
    const spec = specOf(read.instance);
    const field = spec && declarationOf(spec, read);
    return field ? readsOf(field.expression) : [];
  };
  return (expressions) => {
    const found: Read[] = [];
    const leadsToMatch: (read: Read) => boolean | undefined = memoizeDeep<Read, boolean>(
      readKey,
      (read) => (isCleared(read) ? [] : sourcesOf(read)),
      (read) => {
        if (isCleared(read)) return false;
        const isMatch = matches(read);
        if (isMatch) found.push(read);
        if (isMatch || sourcesOf(read).some((source) => leadsToMatch(source) !== false)) return true;
        cleared.set(readKey(read), versionOf(read));
        return false;
      },
    );
    for (const read of expressions.flatMap(readsOf)) leadsToMatch(read);
    return found;
  };
}
