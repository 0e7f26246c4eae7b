import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { CONFIG_FILE } from '../support/file-names.js';
import { shellWord } from '../support/shell-word.js';
import { maskPasswordsOf } from '../support/url-passwords.js';
import { TEMPLATE, type Flags } from './flags.js';

/** A quoted command that works on a state. */
const ON_STATE = /'(opera (?!init|env|package|unpackage)[^'\n]+)'/g;

/** One that loads a template. "An 'opera update' that…" stands for another than the user's. */
const ON_TEMPLATE = /(?<!\ban )'(opera (?:plan|update(?! --plan)|deploy|state accept)[^'\n]*)'/g;

/** The commands that a hint names must work as written, on the state, template and inputs that the user's command chose. */
export class Hints {
  private isShowable: (input: string) => boolean = () => false;
  private isStored = false;

  constructor(private readonly command?: Command) {}

  /** Learns which inputs hold no secret. */
  noteInputs(isShowable: (input: string) => boolean): void {
    this.isShowable = isShowable;
  }

  /** A run stores its template and inputs as the defaults, but those of a configuration file go before them. */
  noteRun(): void {
    this.isStored = !existsSync(CONFIG_FILE);
  }

  complete(diagnostic: Diagnostic): Diagnostic {
    const { command } = this;
    if (!command || diagnostic.hint === undefined) return diagnostic;
    const loadsTemplate = command.options.some(({ long }) => long === '--substitute');
    const hint =
      loadsTemplate && !this.isStored
        ? diagnostic.hint.replace(ON_TEMPLATE, (_, named: string) => `'${named}${this.argumentsFor(named, command)}'`)
        : diagnostic.hint;
    return withStateFlags({ ...diagnostic, hint }, command.opts<Flags>());
  }

  private argumentsFor(named: string, command: Command): string {
    const given = command.opts<Record<string, string | string[] | boolean | undefined>>();
    const position = command.registeredArguments.findIndex((argument) => argument.name() === 'template');
    const template = (command.args[position] ?? given.template) as string | undefined;
    const words = TEMPLATE().flatMap((option) =>
      [given[option.attributeName()] ?? []].flat().flatMap((value) => {
        if (typeof value === 'boolean') return value === option.negate ? [] : [option.long!];
        return [option.long!, option.long === '--input' ? this.withoutSecret(value) : value];
      }),
    );
    if (template !== undefined) words.unshift(...(named.includes('state accept') ? ['--template'] : []), template);
    return words.map((word) => ` ${shellWord(word)}`).join('');
  }

  private withoutSecret(assignment: string): string {
    const [name = ''] = assignment.split('=');
    return this.isShowable(name) && !/['\n]/.test(assignment) ? assignment : `${name}=VALUE`;
  }
}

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
