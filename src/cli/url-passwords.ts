import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { MASK } from '../secrets/known-secrets.js';

/** Each with what precedes it, so that a password which is also a common word is masked nowhere else. */
const PASSWORDS = [/:\/\/[^:/]*(:)(.+)(@)/gs, /[?&]\w*(password=)([^&]+)()/gs];

/** A URL that is given to the wrong flag is quoted by errors that do not know it for one. */
export function withoutUrlPasswords(diagnostic: Diagnostic, argv: readonly string[]): Diagnostic {
  const found = argv.flatMap((word) => PASSWORDS.flatMap((pattern) => [...word.matchAll(pattern)]));
  const masked = (text: string): string =>
    found.reduce(
      (rest, [, before, password, after]) =>
        rest.replaceAll(`${before}${password}${after}`, `${before}${MASK}${after}`),
      text,
    );
  return { ...diagnostic, message: masked(diagnostic.message), hint: diagnostic.hint && masked(diagnostic.hint) };
}
