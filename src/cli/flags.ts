import { accessSync, constants, readFileSync } from 'node:fs';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { messageOf } from '../diagnostics/diagnostic.js';
import type { InputOptions, StateOptions, SteeringOptions, TemplateOptions } from '../engine/options.js';
import type { OnImmutable } from '../planner/change.js';
import { secondsIn } from '../support/duration.js';

// Groups of flags that several commands share, and the library options that they stand for.

/** Exits with 2 and the command's help. */
export class UsageError extends Error {}

/** Every flag of every command, as commander names them. */
export interface Flags {
  verbose?: boolean;
  logFormat?: 'text' | 'json';
  env?: string;
  instancePath?: string;
  stateUrl?: string;
  deployment?: string;
  lockTimeout?: number;
  workers?: number;
  keepWorkdir?: boolean;
  force?: boolean;
  keepGoing?: boolean;
  inputs?: string[];
  input?: string[];
  inputsJinja?: 'on' | 'off';
  substitute?: string[];
  profilePath?: string[];
  inventory?: string;
  lenient?: boolean;
  allowDangling?: boolean;
  offline?: boolean;
  target?: string[];
  exclude?: string[];
  replace?: string[];
  onImmutable?: OnImmutable;
  format?: string;
  output?: string;
}

type Group = () => Option[];

export const repeatable = (flags: string, description: string): Option =>
  new Option(flags, description).argParser((value: string, earlier: string[] = []) => [...earlier, value]);

export function wholeNumber(text: string): number {
  if (!/^-?\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

function seconds(text: string): number {
  const found = secondsIn(text);
  if (found === undefined) throw new InvalidArgumentError('It must be a time such as 30, 30s or 5m.');
  return found;
}

export const STATE: Group = () => [
  new Option('--env <name>', 'one of the environments of opera.config.yaml (OPERA_ENV)'),
  new Option('-p, --instance-path <folder>', 'the state folder, instead of .opera'),
  new Option('--state-url <url>', 'keep the state in PostgreSQL (OPERA_STATE_URL)'),
  new Option('--deployment <name>', 'which deployment in that database (OPERA_DEPLOYMENT)'),
];

export const LOCK: Group = () => [
  new Option('--lock-timeout <time>', 'wait this long for another writer, such as 30s or 5m').argParser(seconds),
];

export const RUN: Group = () => [
  ...LOCK(),
  new Option('-w, --workers <count>', 'how many operations may run at once (OPERA_WORKERS, else 1)').argParser(
    wholeNumber,
  ),
  new Option('--keep-workdir', "keep a failed operation's folder, and show how to run it by hand"),
];

export const KEEP_GOING: Group = () => [
  new Option('--keep-going', 'after a failure, go on with all that does not depend on it'),
];

export const FORCE: Group = () => [new Option('-f, --force', 'do not ask for confirmation')];

export const INPUTS: Group = () => [
  repeatable('-i, --inputs <file>', 'a YAML or JSON file of inputs, or - for stdin; later files override earlier ones'),
  repeatable('--input <name=value>', 'one input, over files and stored inputs (OPERA_INPUT_<name>)'),
];

/** For a command that takes all other inputs from the state. */
export const EPHEMERAL: Group = () => [
  repeatable('-i, --inputs <file>', 'a YAML or JSON file from which to take ephemeral inputs, or - for stdin'),
  repeatable('--input <name=value>', 'one ephemeral input (OPERA_INPUT_<name>)'),
];

export const TEMPLATE: Group = () => [
  ...INPUTS(),
  new Option('--inputs-jinja <choice>', 'whether Ansible expands Jinja in inputs (OPERA_INPUTS_JINJA)').choices([
    'on',
    'off',
  ]),
  repeatable('--substitute <file>', 'a template that may stand in for substitute nodes'),
  repeatable('--profile-path <folder>', 'a folder in which TOSCA 2.0 profiles are sought'),
  new Option('--inventory <file>', 'a TOSCA file of existing nodes, for select nodes'),
  new Option('--lenient', 'only warn of the errors that xOpera never checked (OPERA_LENIENT)'),
  new Option('--no-lenient', 'end the lenience that a deployment keeps'),
  new Option('--allow-dangling', 'accept mandatory requirements that nothing fulfils and, in validate, missing inputs'),
  new Option('--offline', 'download nothing'),
];

export const ON_IMMUTABLE: Group = () => [
  new Option('--on-immutable <choice>', 'what to do when a change forces a replacement (default: replace)').choices([
    'replace',
    'error',
    'warn',
    'ignore',
  ]),
];

export const STEERING: Group = () => [
  repeatable('--target <node>', 'change only this node and what it needs'),
  repeatable('--exclude <node>', "leave this node's changes pending"),
  repeatable('--replace <node>', 'replace this node even if nothing changed'),
  ...ON_IMMUTABLE(),
];

/** The first format is the default. `short` is false where `-f` means `--force`. */
export const formats =
  (choices: readonly string[], short = true): Group =>
  () => [
    new Option(`${short ? '-f, ' : ''}--format <format>`, 'how to write the result')
      .choices(choices)
      .default(choices[0]),
  ];

export const OUTPUT: Group = () => [new Option('-o, --output <file>', 'write the result to this file')];

/** Adds a command with its flags, the flags that all commands have, and an example. */
export function addCommand(
  parent: Command,
  usage: string,
  summary: string,
  example: string,
  ...groups: Group[]
): Command {
  const command = parent.command(usage).description(summary).addHelpText('after', `\nExample:\n  ${example}`);
  const common = [
    new Option('-v, --verbose', "show each operation's inputs and output"),
    new Option('--log-format <format>', 'json writes a stream of events to stderr').choices(['text', 'json']),
  ];
  for (const option of [...groups.flatMap((group) => group()), ...common]) command.addOption(option);
  return command;
}

export function stateOptions({ env, instancePath, stateUrl, deployment }: Flags): StateOptions {
  if (instancePath !== undefined && stateUrl !== undefined)
    throw new UsageError('give --instance-path or --state-url, not both');
  return { environment: env, instancePath, stateUrl, deployment };
}

export function readArgumentFile(path: string): Uint8Array {
  try {
    return readFileSync(path === '-' ? 0 : path);
  } catch (thrown) {
    throw new UsageError(`can't open '${path}': ${messageOf(thrown)}`);
  }
}

export function assignments(flag: string, texts: readonly string[] = []): Record<string, string> {
  const pairs = texts.map((text) => {
    const [name, value] = text.split(/=(.*)/s);
    if (!name || value === undefined) throw new UsageError(`${flag} takes name=value`);
    return [name, value] as const;
  });
  return Object.fromEntries(pairs);
}

export function inputOptions({ inputs = [], input }: Flags): InputOptions {
  const inputTexts = assignments('--input', input);
  return {
    inputFiles: inputs.map((path) => ({ name: path === '-' ? 'stdin' : path, content: readArgumentFile(path) })),
    inputTexts,
  };
}

export function templateOptions(template: string | undefined, flags: Flags): TemplateOptions {
  const { substitute, inventory, lenient, allowDangling, offline, inputsJinja } = flags;
  return {
    ...inputOptions(flags),
    template,
    substitutes: substitute,
    profilePaths: flags.profilePath,
    inventory,
    lenient,
    strict: lenient === undefined ? undefined : !lenient,
    allowDangling,
    offline,
    inputsJinja: inputsJinja && inputsJinja === 'on',
  };
}

/** A template that is named but cannot be read is a usage error, as in xOpera. */
export function readable(template: string | undefined): string | undefined {
  try {
    if (template !== undefined) accessSync(template, constants.R_OK);
    return template;
  } catch (thrown) {
    throw new UsageError(`can't open '${template}': ${messageOf(thrown)}`);
  }
}

export function steeringOptions({ target, exclude, replace, onImmutable }: Flags): SteeringOptions {
  return { targets: target, exclude, replace, onImmutable };
}
