import { OperaError, error, refusal } from '../diagnostics/diagnostic.js';
import { LIMITS } from '../diagnostics/limits.js';
import { SourceText } from '../syntax/source-text.js';

export function tooLarge(name: string, limit: number): OperaError {
  return refusal('file-too-large', `${name} is larger than the limit of ${limit / 2 ** 20} MiB.`);
}

/** Reads UTF-8 or UTF-16, with or without a byte order mark, and ends every line with a line feed. */
export function decodeText(name: string, content: Uint8Array, role: SourceText['role']): SourceText {
  if (content.length > LIMITS.yamlFileBytes) throw tooLarge(name, LIMITS.yamlFileBytes);
  const encoding = encodingOf(content);
  const text = new TextDecoder(encoding).decode(content).replace(/\r\n?/g, '\n');
  const source = new SourceText(name, text, role);
  const replaced = text.indexOf('\ufffd');
  const offset = replaced >= 0 && !isValid(content, encoding) ? replaced : text.indexOf('\0');
  if (offset < 0) return source;
  const { file, line, column } = source.locate(offset, offset);
  const problem = error('not-text', `${name} is not UTF-8 or UTF-16 text.`, 'Save it as UTF-8.');
  throw new OperaError([{ ...problem, location: { file, line, column } }]);
}

function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xfe && second === 0xff) || first === 0) return 'utf-16be';
  return (first === 0xff && second === 0xfe) || second === 0 ? 'utf-16le' : 'utf-8';
}

function isValid(content: Uint8Array, encoding: string): boolean {
  try {
    new TextDecoder(encoding, { fatal: true }).decode(content);
    return true;
  } catch {
    return false;
  }
}
