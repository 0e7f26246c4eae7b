import { LIMITS } from '../diagnostics/limits.js';
import { NULL, boolean, float, integer, list, map, string, type Value } from './value.js';

// JSON.parse and JSON.stringify would round large integers and turn 1.0 into 1.

const TOKEN = /\s*([[\]{}:,"]|true|false|null|NaN|-?Infinity|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)/y;

/** Reads JSON as Python writes it, `NaN` and `Infinity` included. Throws a `SyntaxError`. */
export function parseJson(text: string): Value {
  let offset = 0;
  const fail = (problem = offset >= text.trimEnd().length ? 'unexpected end' : 'unexpected text'): never => {
    throw new SyntaxError(`${problem} at character ${offset + 1}`);
  };
  const next = (): string => {
    TOKEN.lastIndex = offset;
    const token = TOKEN.exec(text)?.[1] ?? fail();
    offset = TOKEN.lastIndex;
    return token;
  };
  const readString = (): string => {
    const start = offset - 1;
    while (text[offset] !== '"') {
      if (offset >= text.length) fail();
      offset += text[offset] === '\\' ? 2 : 1;
    }
    try {
      return JSON.parse(text.slice(start, ++offset)) as string;
    } catch {
      // The engine's message quotes the text, which may be a secret.
      return fail('malformed string');
    }
  };
  const readUntil = (close: string, readItem: (first: string) => void): void => {
    let token = next();
    if (token === close) return;
    for (readItem(token); (token = next()) === ',';) readItem(next());
    if (token !== close) fail();
  };
  const read = (token: string, depth: number): Value => {
    if (depth > 2 * LIMITS.nestingDepth) fail('nesting too deep');
    if (token === '"') return string(readString());
    if (token === '[') {
      const items: Value[] = [];
      readUntil(']', (first) => items.push(read(first, depth + 1)));
      return list(items);
    }
    if (token === '{') {
      const entries = new Map<string, Value>();
      readUntil('}', (first) => {
        const key = first === '"' ? readString() : fail();
        entries.set(key, next() === ':' ? read(next(), depth + 1) : fail());
      });
      return map([...entries]);
    }
    if (token === 'null') return NULL;
    if (token === 'true' || token === 'false') return boolean(token === 'true');
    if (/^-?\d+$/.test(token)) return integer(BigInt(token));
    return /^[\]}:,]$/.test(token) ? fail() : float(Number(token));
  };
  const value = read(next(), 0);
  return text.slice(offset).trim() === '' ? value : fail();
}

/** Writes JSON as Python does, with non-ASCII escaped. Secrets are written in the clear: mask them first. */
export function formatJson(value: Value, indent = 0): string {
  const write = (part: Value, margin: string): string => {
    const inner = margin + ' '.repeat(indent);
    const wrap = (open: string, parts: string[], close: string): string =>
      indent === 0 || parts.length === 0
        ? `${open}${parts.join(', ')}${close}`
        : `${open}\n${inner}${parts.join(`,\n${inner}`)}\n${margin}${close}`;
    switch (part.kind) {
      case 'null':
      case 'unknown':
        return 'null';
      case 'string':
        return quote(part.text);
      case 'list':
        return wrap(
          '[',
          part.items.map((item) => write(item, inner)),
          ']',
        );
      case 'map':
        return wrap(
          '{',
          part.entries.map(([key, child]) => `${quote(key)}: ${write(child, inner)}`),
          '}',
        );
      default:
        return part.text;
    }
  };
  return write(value, '');
}

function quote(text: string): string {
  return escapeNonAscii(JSON.stringify(text));
}

export function escapeNonAscii(text: string): string {
  if (!/[\u007f-\uffff]/.test(text)) return text;
  return text.replace(/[\u007f-\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Unset if the text is not JSON. */
export function readJson(text: string): Value | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}
