/** What to look for, to find a secret in what was printed. */
import { escapeNonAscii } from '../values/json.js';
import { bareText, bareTexts } from './bare-text.js';

/** Below this length a secret is matched only as a whole word, or it would blank out all text. */
export const DISTINCTIVE_LENGTH = 4;

/** From this length on, a line or a leaf of a secret is a secret by itself. */
export const PART_LENGTH = 8;

/** A longer secret is found piece by piece, so also when only some of it was printed. */
const LONG_LENGTH = 128;
const PIECE_LENGTH = 32;

const json = (text: string): string => JSON.stringify(text).slice(1, -1);

/** The ways in which Ansible, Python, YAML and the shell write a text on one line. */
export function exactSpellings(text: string): string[] {
  // The bare spellings find the rest of a long one, but for the layout at its ends.
  if (bareText(text).length > LONG_LENGTH) return [text.trim(), ...linesOf(text)];
  const python = json(text).replaceAll('\\"', '"');
  const singleQuoted = ["''", `'"'"'`, "'\\''"].map((quote) => text.replaceAll("'", quote));
  const quoted = [python, python.replaceAll("'", "\\'"), ...singleQuoted];
  const plain = [text, text.trim(), json(text), escapeNonAscii(json(text)), ...quoted];
  if (text.length < DISTINCTIVE_LENGTH) return plain;
  return [...plain, ...plain.map(json), ...encodings(text), ...linesOf(text), asPythonBytes(text)];
}

/** What the bare text of any output holds, if it shows the secret. */
export function bareSpellings(text: string): string[] {
  // A short word would be found across the gaps of other words, and is printed in few ways.
  const shortest = /^[!-~]*$/.test(text) ? PART_LENGTH : DISTINCTIVE_LENGTH;
  const whole = [text, json(text), asPythonBytes(text)]
    .flatMap((each) => bareTexts(each, PART_LENGTH))
    .filter(({ length }) => length >= shortest);
  const parts = [...encodings(text), ...linesOf(text)]
    .flatMap((each) => bareTexts(each, PART_LENGTH))
    .filter(({ length }) => length >= PART_LENGTH);
  return [...new Set([...whole, ...parts])].flatMap(piecesOf);
}

/** As Python's `repr` writes the text's UTF-8. */
function asPythonBytes(text: string): string {
  const escape = (byte: string): string => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`;
  return Buffer.from(text)
    .toString('latin1')
    .replace(/[^ -~\n\r\t]/g, escape);
}

function linesOf(text: string): string[] {
  return text
    .split(/[\n\r\u0085\u2028\u2029]/)
    .map((line) => line.trim())
    .filter(({ length }) => length >= PART_LENGTH);
}

/** Base64, and URLs as JavaScript writes them, and Python's `quote`, with and without a safe `/`, and `quote_plus`. */
function encodings(text: string): string[] {
  const base64 = Buffer.from(text).toString('base64').replace(/=+$/, '');
  const loose = encodeURIComponent(text.toWellFormed());
  const strict = loose.replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  return [...new Set([base64, loose, strict, strict.replaceAll('%2F', '/'), strict.replaceAll('%20', '+')])];
}

/** Each piece overlaps the next, so that together they get one mask. */
function piecesOf(text: string): string[] {
  if (text.length <= LONG_LENGTH) return [text];
  const pieces = [text.slice(-PIECE_LENGTH)];
  for (let start = 0; start + PIECE_LENGTH < text.length; start += PIECE_LENGTH - 1)
    pieces.push(text.slice(start, start + PIECE_LENGTH));
  return pieces;
}
