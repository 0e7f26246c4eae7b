import { reachable } from '../graph/order.js';
import type { Document } from './definitions.js';
import { SourceText } from './source-text.js';

const NAME = 'org.oasis-open.simple:2.0';
const source = new SourceText(NAME, '', 'built-in');

/** What an import of the Simple profile leads to. It defines nothing, as its types are the normative ones. */
export const SIMPLE_PROFILE: Document = {
  file: NAME,
  dialect: '2.0',
  profile: NAME,
  imports: [],
  repositories: [],
  types: [],
  functions: [],
  version: { kind: 'scalar', source, start: 0, end: 0, text: 'tosca_2_0', quoted: false, core: 'string' },
};

/** It is published under two names. */
export function isSimpleProfile(name: string): boolean {
  return /^org\.oasis-open\.(?:tosca\.)?simple:2\.0$/.test(name);
}

/** A file and all that it imports without a prefix, nearest first. */
export function namespaceOf(document: Document): Set<Document> {
  return reachable([document], ({ imports }) => imports.filter(({ prefix }) => !prefix).map((each) => each.document));
}

/** What a name such as `a:b:Thing` means in a TOSCA 2.0 file. `definedIn` looks in one file alone. */
export function findVisible<Item>(
  document: Document,
  name: string,
  definedIn: (document: Document, name: string) => Item | undefined,
): Item | undefined {
  let files = [document];
  for (let rest = name; files.length > 0;) {
    const visible = [...new Set(files.flatMap((file) => [...namespaceOf(file)]))];
    // The Simple profile comes last, as its short names are the likeliest to be taken by chance.
    for (const file of visible.sort((a, b) => Number(a === SIMPLE_PROFILE) - Number(b === SIMPLE_PROFILE))) {
      const found = definedIn(file, rest);
      if (found) return found;
    }
    const colon = rest.indexOf(':');
    const prefix = colon < 0 ? undefined : rest.slice(0, colon);
    const routes = visible.flatMap(({ imports }) =>
      imports.filter((each) => each.prefix && each.prefix.text === prefix),
    );
    files = routes.map((route) => route.document);
    rest = rest.slice(colon + 1);
  }
  return undefined;
}

/** Each file that one can see, with the fewest prefixes that lead to it: `''`, `a:`, `a:b:`. */
export function prefixesFrom(document: Document): Map<Document, string> {
  const prefixes = new Map([...namespaceOf(document)].map((file) => [file, '']));
  for (const [file, outer] of prefixes) {
    for (const { document: imported, prefix } of file.imports) {
      for (const each of prefix && !prefixes.has(imported) ? namespaceOf(imported) : []) {
        if (!prefixes.has(each)) prefixes.set(each, `${outer}${prefix!.text}:`);
      }
    }
  }
  return prefixes;
}
