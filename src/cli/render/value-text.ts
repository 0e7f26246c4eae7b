import { KNOWN_AFTER_APPLY, MASK, VARIES } from '../../support/placeholders.js';
import type { Value } from '../../values/value.js';

const keyText = (key: string): string => (/^[\w.-]+$/.test(key) ? key : JSON.stringify(key));

/** On one line. */
export function renderValue(value: Value): string {
  switch (value.kind) {
    case 'null':
      return 'null';
    case 'unknown':
      return KNOWN_AFTER_APPLY;
    case 'string':
      return value.text === MASK || value.text === VARIES ? value.text : JSON.stringify(value.text);
    case 'list':
      return `[${value.items.map(renderValue).join(', ')}]`;
    case 'map':
      return `{${value.entries.map(([key, child]) => `${keyText(key)}: ${renderValue(child)}`).join(', ')}}`;
    default:
      return value.text;
  }
}

/** A value over several lines: what opens it, what it holds and what closes it. */
export interface Spread {
  readonly open: string;
  readonly lines: readonly string[];
  readonly close: string;
}

const WIDEST_ITEM = 72;

/** Text with control characters is not spread, as only quotes make them visible. */
export const isParagraph = (value: Value | undefined): boolean =>
  value?.kind === 'string' && value.text.trimEnd().includes('\n') && !/[^\P{Cc}\n\t]/u.test(value.text);

/** Nothing for a value that has no parts. */
export function spread(value: Value): Spread | undefined {
  if (value.kind === 'list')
    return { open: '[', lines: value.items.flatMap((item) => partLines('', item)), close: ']' };
  if (value.kind === 'map')
    return {
      open: '{',
      lines: value.entries.flatMap(([key, child]) => partLines(`${keyText(key)}: `, child)),
      close: '}',
    };
  if (value.kind !== 'string' || !isParagraph(value)) return undefined;
  const lines = value.text.split('\n');
  return { open: '<<EOT', lines: lines.at(-1) === '' ? lines.slice(0, -1) : lines, close: 'EOT' };
}

function partLines(label: string, value: Value): string[] {
  const flat = label + renderValue(value);
  const parts = flat.length > WIDEST_ITEM || isParagraph(value) ? spread(value) : undefined;
  return parts ? [label + parts.open, ...parts.lines.map((line) => `  ${line}`), parts.close] : [flat];
}
