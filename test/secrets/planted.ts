import fc from 'fast-check';
import { stringify } from 'yaml';

export interface Planted {
  readonly text: string;
  /** What a playbook gets by parsing it; the text itself if it is no JSON or YAML. */
  readonly parsed: unknown;
}

/** Random secrets are full of these words, so that any part that gets out is seen, however it is spelt. */
export const TELLTALE = /tt\d{6}/;

const word = fc.integer({ min: 100_000, max: 999_999 }).map((number) => `tt${number}`);
const layout = fc.constantFrom(
  ' ',
  '  ',
  '\n',
  '\r\n',
  '\t',
  "'",
  '"',
  '\\',
  '\\n',
  ': ',
  ', ',
  '- ',
  '#',
  '{{',
  '\u2028',
);
// No process can be given U+0000.
const anyUnicode = fc.string({ unit: 'binary', maxLength: 4 }).map((text) => text.replaceAll('\0', ''));
const text = fc
  .array(fc.tuple(fc.oneof(layout, anyUnicode), word), { minLength: 1, maxLength: 30, size: 'max' })
  .map((parts) => parts.flat().join(''));

const data = fc.record({ key: text, nested: fc.record({ items: fc.array(text, { maxLength: 2 }), port: fc.nat() }) });
const long = text.map((start) =>
  Array.from({ length: 4000 }, (_, at) => `tt${100_000 + at}`).join(start.slice(0, 1).toWellFormed()),
);
const unparsed = (text: string): Planted => ({ text, parsed: text });

export const SECRETS = {
  text: text.map(unparsed),
  long: long.map(unparsed),
  json: data.map((parsed): Planted => ({ text: JSON.stringify(parsed), parsed })),
  yaml: data.map((parsed): Planted => ({
    text: stringify(parsed, { defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN' }),
    parsed,
  })),
};
