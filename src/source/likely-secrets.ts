import { urlPasswordRanges } from '../support/url-passwords.js';
import type { SourceText } from '../syntax/source-text.js';
import { child, hideInExcerpts, type MapEntry, type TreeNode } from '../syntax/tree.js';

// Some problems are reported before any type says what is sensitive. Until then, names are the only guide.

const SECRET_NAME = /password|passwd|passphrase|secret|(?:token|keys?)$/i;
const HARMLESS_IN_DEFINITION = /^(?:type|derived_from|description|required|status|entry_schema|key_schema|get_\w+)$/;

export function maskIfLikelySecret({ key, value }: MapEntry): void {
  const marked = child(child(value, 'metadata'), 'sensitive');
  const isMarked = marked?.kind === 'scalar' && marked.text === 'true';
  if (!isMarked && !SECRET_NAME.test(key.text)) return;
  // The `token` function takes a list.
  if (key.text === 'token' && value.kind === 'list') return;
  if (value.kind !== 'map' || key.text === 'keys') return hideInExcerpts(value);
  for (const entry of value.entries) if (mayHoldValue(entry.key.text, entry.value)) hideInExcerpts(entry.value);
}

/** In a definition, any scalar may be the value under a misspelt `default`. */
function mayHoldValue(key: string, value: TreeNode): boolean {
  return value.kind === 'scalar' ? !HARMLESS_IN_DEFINITION.test(key) : key === 'default' || key === 'value';
}

/** Masks the password of each `scheme://user:password@host` in a part of a text. */
export function maskUrlPasswords(source: SourceText, start: number, end: number): void {
  for (const [from, to] of urlPasswordRanges(source.text.slice(start, end))) source.mask(start + from, start + to);
}

/** For a text that did not parse: masks the rest of each line that may assign a secret, and the lines it runs on to. */
export function maskLikelySecretLines(source: SourceText): void {
  maskUrlPasswords(source, 0, source.text.length);
  let offset = 0;
  let secretIndent = Infinity;
  for (const line of source.text.split('\n')) {
    const indent = line.search(/\S|$/);
    const assignment = /(?:password|passwd|passphrase|secret|token|keys?|default)\w{0,40}["']?[ \t]{0,9}[:=] ?/i.exec(
      line,
    );
    if (indent > secretIndent) source.mask(offset, offset + line.length);
    else if (assignment) source.mask(offset + assignment.index + assignment[0].length, offset + line.length);
    if (indent <= secretIndent && indent < line.length) secretIndent = assignment ? indent : Infinity;
    offset += line.length + 1;
  }
}
