import { LIMITS } from '../../diagnostics/limits.js';
import { cached } from '../../support/cached.js';
import { listed } from '../../support/words.js';
import type { Span } from '../../syntax/tree.js';
import type { Bound, Site } from '../context.js';
import { UNBOUND } from './results.js';

/** Binds, once, a value that is copied into whatever reads it, and so must not read itself. */
export function fold(owner: object, name: string, span: Span, site: Site, bind: () => Bound): Bound {
  const { bindingCache, report } = site.context;
  const known = cached(bindingCache.folded, owner, () => new Map());
  const done = known.get(name);
  if (done) return done;
  if (known.has(name) || bindingCache.depth > LIMITS.nestingDepth) {
    const open = [...bindingCache.folded.values()].flatMap((each) => [...each].filter(([, bound]) => !bound));
    const members = listed(open.map(([member]) => `'${member}'`));
    if (known.has(name)) report.error(span, 'cycle', `There is a cycle of functions: ${members}.`);
    else report.error(span, 'limit', `Functions lead through more than the limit of ${LIMITS.nestingDepth} inputs.`);
    return UNBOUND;
  }
  known.set(name, undefined);
  bindingCache.depth++;
  const bound = bind();
  bindingCache.depth--;
  known.set(name, bound);
  return bound;
}
