/** Picks the reader for a format's number. Every format is read into today's types, and reading writes nothing. */
import { refusal } from '../../diagnostics/diagnostic.js';
import type { Header } from '../documents.js';
import { FORMAT } from './encoder.js';
import type { Format } from './format.js';
import { FORMAT_1 } from './v1-decoder.js';
import { FORMAT_2 } from './v2-decoder.js';

const FORMATS = new Map<unknown, Format>([
  [1, FORMAT_1],
  [2, FORMAT_2],
]);

/** Nothing if no format has that number. */
export const formatOf = (number: unknown): Format | undefined => FORMATS.get(number);

export const isNewer = (number: unknown): boolean => typeof number === 'number' && number > FORMAT;

/** Nothing if the text is no header. Its `format` stays the stored one. */
export function decodeHeader(text: string | undefined, location: string): Header | undefined {
  let number: unknown;
  try {
    const data = JSON.parse(text ?? '') as { format?: unknown };
    number = data.format;
    if (!isNewer(number)) return formatOf(number)?.header(data);
  } catch {
    return undefined;
  }
  throw refusal(
    'newer-state',
    `The state in ${location} has format ${String(number)}, and this opera reads up to ${FORMAT}`,
    'Upgrade opera.',
  );
}
