import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { shellWord } from '../support/shell-word.js';
import { maskPasswordsOf } from '../support/url-passwords.js';
import type { Flags } from './flags.js';

/** A quoted command that works on a state. */
const ON_STATE = /'(opera (?!init|env|package|unpackage)[^'\n]+)'/g;

/** The commands that a hint names must work as written, on the state that the user's command chose. */
export function withStateFlags(diagnostic: Diagnostic, flags: Flags): Diagnostic {
  const { env, instancePath, stateUrl, deployment } = flags;
  // `state push` and `state pull` name two states, and a hint may be about either.
  const namesTwo = instancePath !== undefined && stateUrl !== undefined;
  const url = stateUrl !== undefined && maskPasswordsOf([stateUrl], stateUrl) !== stateUrl ? 'URL' : stateUrl;
  const place = namesTwo ? {} : { '--instance-path': instancePath, '--state-url': url, '--deployment': deployment };
  const completed = (command: string): string =>
    Object.entries({ '--env': env, ...(!/^opera state pu(sh|ll)/.test(command) && place) })
      .map(([flag, value]) => (value === undefined || command.includes(flag) ? '' : ` ${flag} ${shellWord(value)}`))
      .join('');
  if (diagnostic.hint === undefined) return diagnostic;
  return {
    ...diagnostic,
    hint: diagnostic.hint.replace(ON_STATE, (_, command: string) => `'${command}${completed(command)}'`),
  };
}
