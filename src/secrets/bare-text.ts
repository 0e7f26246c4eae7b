// JSON, YAML, Python and Ansible's own messages quote, escape, fold, indent and split what they print, often one
// inside another. Such spellings are too many to list, but all have the same bare text.
import type { Range } from './text-set.js';

const ESCAPE_LETTERS = '0abefnrtvLNP_';

/** A colour code; an escape under any number of backslashes, with `gap` between its characters; or a character that printing adds, drops or moves. */
function notBare(gap: string, more = ''): RegExp {
  const digits = (count: number): string => String.raw`((?:${gap}[\da-fA-F]){${count}})`;
  const escape = String.raw`x${digits(2)}|u${digits(4)}|U${digits(8)}|[${ESCAPE_LETTERS}]`;
  return new RegExp(String.raw`\x1b\[[\d;]*m|(?:\\${gap})+(?:${escape})?|[${more}\s\p{Cc}"',\ufffe\uffff-]`, 'gu');
}

const NOT_BARE = notBare('');
/** Nobody can tell which letters are the ends of escapes, so all that could be are left out. */
const NOT_BARE_IF_WRAPPED = notBare(String.raw`\s*`, ESCAPE_LETTERS);

/** The ways to read a text. After a backslash, a line break may be YAML's fold, or a wrap in the middle of an escape. */
export const readingsOf = (text: string): RegExp[] =>
  /\\(?:[xuU][\da-fA-F]{0,7})?\s/.test(text) ? [NOT_BARE, NOT_BARE_IF_WRAPPED] : [NOT_BARE];

/** A secret's bare text under each reading. The second loses much, so it counts only if enough is left. */
export function bareTexts(secret: string, enough: number): string[] {
  const wrapped = /[\\\s]/.test(secret) ? bareText(secret, NOT_BARE_IF_WRAPPED) : '';
  return wrapped.length < enough ? [bareText(secret)] : [bareText(secret), wrapped];
}

/** A text without its layout: escapes are decoded, and space, controls, quotes, commas and hyphens are left out. */
export function bareText(text: string, reading = NOT_BARE): string {
  return text.replace(reading, (...match: string[]) => decoded(match, reading));
}

/** Where in `text` the ranges of its bare text lie. */
export function rangesFromBare(text: string, reading: RegExp, ranges: readonly Range[]): Range[] {
  if (ranges.length === 0) return [];
  const [starts, ends] = [new Uint32Array(text.length), new Uint32Array(text.length)];
  let [offset, count] = [0, 0];
  const keepUpTo = (end: number): void => {
    while (offset < end) {
      starts[count] = offset;
      ends[count++] = ++offset;
    }
  };
  for (const match of text.matchAll(reading)) {
    keepUpTo(match.index);
    offset += match[0].length;
    const { length } = decoded(match, reading);
    starts.fill(match.index, count, count + length);
    ends.fill(offset, count, (count += length));
  }
  keepUpTo(text.length);
  return ranges.map(([start, end]) => [starts[start]!, ends[end - 1]!]);
}

function decoded([, byte, short, long]: readonly (string | undefined)[], reading: RegExp): string {
  const hex = byte ?? short ?? long;
  const code = hex === undefined ? Infinity : parseInt(hex.replace(/\s/g, ''), 16);
  return code > 0x10ffff ? '' : String.fromCodePoint(code).replace(reading, '');
}
