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
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(content);
  } catch {
    // The decoder does not say where it failed, but a lenient one marks the place.
    throw notText(sourceOf(name, new TextDecoder(encoding).decode(content), role), '\ufffd');
  }
  const source = sourceOf(name, text, role);
  if (text.includes('\0')) throw notText(source, '\0');
  return source;
}

function sourceOf(name: string, text: string, role: SourceText['role']): SourceText {
  return new SourceText(name, text.replace(/\r\n?/g, '\n'), role);
}

function notText(source: SourceText, culprit: string): OperaError {
  const offset = source.text.indexOf(culprit);
  const { file, line, column } = source.locate(offset, offset);
  const problem = error('not-text', `${source.name} is not UTF-8 or UTF-16 text.`, 'Save it as UTF-8.');
  return new OperaError([{ ...problem, location: { file, line, column } }]);
}

function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xfe && second === 0xff) || first === 0) return 'utf-16be';
  return (first === 0xff && second === 0xfe) || second === 0 ? 'utf-16le' : 'utf-8';
}
