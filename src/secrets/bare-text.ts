// JSON, YAML, Python and Ansible's own messages quote, escape, fold, indent and split what they print, often one
// inside another. Such spellings are too many to list, but all have the same bare text.
import type { Range } from './text-set.js';

/** A colour code; an escape under any number of backslashes; or a character that printing adds, drops or moves. */
const NOT_BARE =
  // eslint-disable-next-line no-control-regex -- A colour code begins with ESC.
  /\x1b\[[\d;]*m|\\+(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|[0abefnrtvLNP_])?|[\s\p{Cc}"',\ufffe\uffff-]/gu;

/** A text without its layout: escapes are decoded, and space, controls, quotes, commas and hyphens are left out. */
export const bareText = (text: string): string => text.replace(NOT_BARE, (...match: string[]) => decoded(match));

/** Where in `text` the ranges of its bare text lie. */
export function rangesFromBare(text: string, ranges: readonly Range[]): Range[] {
  if (ranges.length === 0) return [];
  const [starts, ends] = [new Uint32Array(text.length), new Uint32Array(text.length)];
  let [offset, count] = [0, 0];
  const keepUpTo = (end: number): void => {
    while (offset < end) {
      starts[count] = offset;
      ends[count++] = ++offset;
    }
  };
  for (const match of text.matchAll(NOT_BARE)) {
    keepUpTo(match.index);
    offset += match[0].length;
    const { length } = decoded(match);
    starts.fill(match.index, count, count + length);
    ends.fill(offset, count, (count += length));
  }
  keepUpTo(text.length);
  return ranges.map(([start, end]) => [starts[start]!, ends[end - 1]!]);
}

function decoded([, byte, short, long]: readonly (string | undefined)[]): string {
  const hex = byte ?? short ?? long;
  return hex === undefined ? '' : String.fromCodePoint(parseInt(hex, 16)).replace(NOT_BARE, '');
}
