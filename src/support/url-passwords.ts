// Keeps the passwords of URLs out of messages, whether or not anything has marked them as secrets.

import { MASK } from './placeholders.js';

/** In a file, white space or a slash ends a password, or any port before an `@` would pass for one. */
const PASSWORD_IN_TEXT = /(?<=:\/\/[^\s/:]{0,200}:)[^\s/]{1,500}(?=@)/g;
/** An argument is one URL, so its password may hold anything. The groups are the password and what surrounds it. */
const PASSWORDS_IN_ARGUMENT = [/:\/\/[^:/]*(:)(.+)(@)/gs, /[?&]\w*(password=)([^&]+)()/gs];

/** A URL without its password, and without its query, which often holds one or a token. */
export function withoutPassword(url: string): string {
  return url
    .replace(/^([^/]*\/\/)([^:/]*)(?::[^/]*)?@/, (_, scheme: string, user: string) => scheme + (user && `${user}@`))
    .replace(/\?.*/s, '');
}

/** A download's URL as it may be shown. Its user goes too, as that is often a token. */
export function displayUrl(url: string): string {
  return withoutPassword(url.replace(/^([^/]*\/\/)[^/]*@/, '$1'));
}

/** Where the password of each `scheme://user:password@host` lies in a text. */
export function urlPasswordRanges(text: string): [start: number, end: number][] {
  return [...text.matchAll(PASSWORD_IN_TEXT)].map(({ index, 0: password }) => [index, index + password.length]);
}

/**
 * Masks the passwords of the URLs among `argv`, since an error may quote one that was given to the wrong flag.
 * Each is matched with what surrounds it, so that a password which is also a common word is masked nowhere else.
 */
export function maskPasswordsOf(argv: readonly string[], text: string): string {
  return argv
    .flatMap((word) => PASSWORDS_IN_ARGUMENT.flatMap((pattern) => [...word.matchAll(pattern)]))
    .reduce(
      (rest, [, before, password, after]) =>
        rest.replaceAll(`${before}${password}${after}`, `${before}${MASK}${after}`),
      text,
    );
}
