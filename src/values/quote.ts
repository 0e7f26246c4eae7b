import { MASK } from '../support/placeholders.js';
import { formatJson } from './json.js';
import { hasSensitive, type Value } from './value.js';

const LONGEST_QUOTE = 120;

/** A value as a message shows it. */
export function quote(value: Value): string {
  if (hasSensitive(value)) return MASK;
  const text = value.kind === 'string' ? `'${value.text}'` : formatJson(value);
  return text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text;
}
