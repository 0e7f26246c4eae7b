import { LIMITS } from '../diagnostics/limits.js';
import { readJson } from '../values/json.js';
import { compilePattern, matchesPattern } from '../values/pattern.js';
import { UNKNOWN, boolean, contains, hasSensitive, hasUnknown, isScalar, type Value } from '../values/value.js';
import { EvaluationError, textOf, type Arguments } from './arguments.js';

/** Adds what all text functions share: marks carry over, and an unknown or unset argument makes the result so. */
export function textFunction(compute: (args: Arguments) => string): (args: Arguments) => Value | undefined {
  return (args) => {
    // Marks are gathered before anything else, so that no function can drop one.
    const secrecy = args.some(hasSensitive) ? ({ sensitive: true } as const) : {};
    if (args.some(hasUnknown)) return { ...UNKNOWN, ...secrecy };
    if (args.some((argument) => argument === undefined || contains(argument, (part) => part.kind === 'null'))) {
      return undefined;
    }
    const authored = !args.some((argument) => contains(argument, (part) => isScalar(part) && !part.authored));
    const text = compute(args);
    return { kind: 'string', text, ...secrecy, ...(authored ? { authored } : {}) };
  };
}

export function concat(args: Arguments): string {
  return joinTexts(
    args.map((argument) => textOf(argument, 'concat')),
    '',
  );
}

export function join([items, delimiter]: Arguments): string {
  if (items?.kind !== 'list') throw new EvaluationError('join needs a list as its first argument');
  return joinTexts(
    items.items.map((item) => textOf(item, 'join')),
    delimiter ? textOf(delimiter, 'join') : '',
  );
}

function joinTexts(texts: readonly string[], delimiter: string): string {
  if (texts.reduce((sum, text) => sum + text.length + delimiter.length, 0) > LIMITS.textCharacters) {
    throw new EvaluationError(`the joined text is longer than the limit of ${LIMITS.textCharacters} characters`);
  }
  return texts.join(delimiter);
}

/** xOpera splits on the whole separator and TOSCA on each of its characters. Where the whole occurs, xOpera wins. */
export const token = (args: Arguments): string => tokenOf(args, 'whole first');

export const tokenByCharacters = (args: Arguments): string => tokenOf(args, 'characters');

function tokenOf([subject, separators, position]: Arguments, splitting: 'whole first' | 'characters'): string {
  const [text, separator, index] = [textOf(subject, 'token'), textOf(separators, 'token'), textOf(position, 'token')];
  if (separator === '') throw new EvaluationError('token needs at least one separator character');
  if (!/^\d+$/.test(index)) throw new EvaluationError('token needs a whole number, from 0, as its index');
  const [first = '', ...others] =
    splitting === 'whole first' && text.includes(separator) ? [separator] : [...separator];
  const parts = others.reduce((rest, other) => rest.replaceAll(other, () => first), text).split(first);
  const part = parts[Number(index)];
  if (part === undefined) throw new EvaluationError(`token's index is past the last of ${parts.length} parts`);
  return part;
}

export const toUppercase = ([text]: Arguments): string => textOf(text, 'to_uppercase').toUpperCase();

export function matches([text, pattern]: Arguments): Value {
  const compiled = compilePattern(textOf(pattern, 'matches'), 'part');
  if (!compiled) throw new EvaluationError('the pattern is not a valid regular expression');
  const found = matchesPattern(compiled, textOf(text, 'matches'));
  if (found === undefined)
    throw new EvaluationError(`the pattern takes longer than the limit of ${LIMITS.patternMilliseconds} ms`);
  return boolean(found);
}

export const validateJson = ([text]: Arguments): Value =>
  boolean(readJson(textOf(text, 'validate_json')) !== undefined);

export function decodeJson([text]: Arguments): Value {
  const value = readJson(textOf(text, 'decode_json'));
  if (!value) throw new EvaluationError('the text is not JSON');
  return value;
}
