import type { Diagnostic } from '../diagnostics/diagnostic.js';

/** A quoted command that takes `--env`, and has none. */
const LACKS_ENV = /'(opera (?!init|env|package|unpackage)(?:(?!--env)[^'\n])+)'/g;

/** The commands that a hint names must work as written, in the environment that the user's command chose. */
export function withEnvironment(diagnostic: Diagnostic, environment: string | undefined): Diagnostic {
  if (environment === undefined || diagnostic.hint === undefined) return diagnostic;
  return {
    ...diagnostic,
    hint: diagnostic.hint.replace(LACKS_ENV, (_, command) => `'${command} --env ${environment}'`),
  };
}
