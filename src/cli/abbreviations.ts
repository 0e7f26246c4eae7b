import type { Command, Option } from 'commander';
import { UsageError } from './flags.js';

/** These win over our own options, so that every abbreviation that worked with xOpera still does. */
const XOPERA_OPTIONS = new Set(
  'instance-path inputs workers verbose help resume clean-state force executors format output template-only trigger event notification service-template destination version shell-completion'
    .split(' ')
    .map((name) => `--${name}`),
);

/** These came after the first release and give way to its options, so that its abbreviations keep their meaning. */
const LATER_OPTIONS = new Set([
  ...'current diff dry-run env exclude keep-going keep-workdir no-lenient profile-path secrets tosca'.split(' '),
  'plan show-sensitive',
  'undeploy target',
  ...['refresh', 'undeploy', 'rollback', 'notify'].flatMap((command) => [`${command} input`, `${command} inputs`]),
]);

/** Spells out long options, of which any unambiguous prefix may be given. */
export function expandAbbreviations(program: Command, argv: readonly string[]): string[] {
  const words = [...argv];
  let command = program;
  for (let index = 0; index < words.length && words[index] !== '--'; index++) {
    const word = words[index]!;
    if (word.startsWith('--')) {
      const [name = '', value] = word.split(/=(.*)/s);
      const long = spellOut(name, value ?? words[index + 1], command);
      words[index] = value === undefined ? long : `${long}=${value}`;
      if (value === undefined && command.options.find((option) => option.long === long)?.required) index++;
    } else if (word.startsWith('-')) {
      const takesValue = [...word.slice(1)].findIndex((letter) => shortOption(command, letter)?.required);
      if (takesValue === word.length - 2 && takesValue >= 0) index++;
    } else {
      command = command.commands.find((candidate) => candidate.name() === word) ?? command;
    }
  }
  return words;
}

function shortOption(command: Command, letter: string): Option | undefined {
  return command.options.find((option) => option.short === `-${letter}`);
}

function spellOut(name: string, value: string | undefined, command: Command): string {
  // To xOpera, `--input FILE` is short for `--inputs FILE`.
  if (name === '--input' && value !== undefined && !value.includes('=')) return '--inputs';
  const matches = ['--help', ...command.options.flatMap((option) => option.long ?? [])].filter((long) =>
    long.startsWith(name),
  );
  if (matches.length === 0 || matches.includes(name)) return name;
  const first = preferring(matches, (long) => !isLater(command, long.slice(2)));
  const [only, ...others] = preferring(first, (long) => XOPERA_OPTIONS.has(long));
  if (others.length > 0) throw new UsageError(`ambiguous option: ${name} could match ${matches.join(', ')}`);
  return only!;
}

function isLater(command: Command, option: string): boolean {
  return LATER_OPTIONS.has(option) || LATER_OPTIONS.has(`${command.name()} ${option}`);
}

function preferring(options: readonly string[], isPreferred: (long: string) => boolean): readonly string[] {
  return options.some(isPreferred) ? options.filter(isPreferred) : options;
}
