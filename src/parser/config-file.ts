import type { ErrorObject } from 'ajv';
import { OperaError, error, type Diagnostic, type Location } from '../diagnostics/diagnostic.js';
import { suggest } from '../diagnostics/suggest.js';
import { secondsIn } from '../support/durations.js';
import { at, child, hideInExcerpts, isNull, locate, type MapEntry, type Span, type TreeNode } from '../syntax/tree.js';
import type { Entries } from '../values/value.js';
import { validate } from './generated/config.js';
import { describeViolation } from './grammar-messages.js';
import { pathOf, placeFinder, plain } from './grammar.js';

export type SourceEntry = { readonly location: Location } & (
  | { readonly kind: 'command'; readonly command: readonly string[] }
  | { readonly kind: 'output'; readonly output: string; readonly project: string; readonly environment?: string }
);

/** The top level of a configuration file, or one environment's entry. Paths are as they were written. */
export interface ConfigEntry {
  readonly template?: string;
  readonly inputs: readonly string[];
  readonly sources: Entries<SourceEntry>;
  readonly substitutes?: readonly string[];
  readonly profilePaths?: readonly string[];
  readonly inventory?: string;
  readonly inputsJinja?: boolean;
  readonly lenient?: boolean;
  readonly allowDangling?: boolean;
  readonly offline?: boolean;
  readonly onImmutable?: 'replace' | 'error' | 'warn' | 'ignore';
  readonly workers?: number;
  readonly lockTimeout?: number;
  readonly instancePath?: string;
  readonly stateUrl?: string;
  readonly deployment?: string;
  readonly sshUser?: string;
  readonly sshIdentityFile?: string;
  readonly sshHostKeyChecking?: boolean;
  readonly renamedFrom?: string;
  readonly location: Location;
}

export interface ConfigFile {
  readonly top: ConfigEntry;
  readonly environments: ReadonlyMap<string, ConfigEntry>;
}

type Report = (span: Span, message: string, hint?: string) => void;

/** A name is also part of a folder's name, and of the commands in hints. */
const ENVIRONMENT_NAME = /^[A-Za-z0-9][\w.-]{0,99}$/;

/** Reads what schemas/config.json describes. Throws an `OperaError` with every problem. */
export function readConfigFile(tree: TreeNode): ConfigFile {
  // Any argument of a command may be a token.
  for (const entry of [tree, ...entriesOf(tree, 'environments').map(({ value }) => value)])
    for (const { value } of entriesOf(entry, 'sources')) if (!child(value, 'output')) hideInExcerpts(value);
  if (!validate(plain(tree))) throw new OperaError(validate.errors!.map((violation) => describe(violation, tree)));

  const problems: Diagnostic[] = [];
  const report: Report = (span, message, hint) => problems.push(at(span, error('bad-config', message, hint)));
  const top = readEntry(tree, tree, report);
  const environments = entriesOf(tree, 'environments').map(({ key, value }) => {
    if (!ENVIRONMENT_NAME.test(key.text))
      report(key, `'${key.text}' cannot name an environment.`, "Use letters, digits, '-', '_' and '.'.");
    return [key.text, readEntry(value, key, report)] as const;
  });
  if (problems.length > 0) throw new OperaError(problems);
  return { top, environments: new Map(environments) };
}

function entriesOf(node: TreeNode, key: string): readonly MapEntry[] {
  const found = child(node, key);
  return found?.kind === 'map' ? found.entries : [];
}

function textsOf(node: TreeNode | undefined): string[] {
  if (node?.kind === 'list') return node.items.flatMap(textsOf);
  return node?.kind === 'scalar' && !isNull(node) ? [node.text] : [];
}

const textOf = (node: TreeNode | undefined, key: string): string | undefined => textsOf(child(node, key))[0];

function readEntry(node: TreeNode, name: Span, report: Report): ConfigEntry {
  const ssh = child(node, 'ssh');
  const text = (key: string, parent = node): string | undefined => {
    const found = textOf(parent, key);
    if (found === '') report(child(parent, key)!, `'${key}' must not be empty.`);
    return found;
  };
  const isOn = (key: string, parent = node): boolean | undefined => {
    const found = textOf(parent, key);
    return found === undefined ? undefined : /^(?:true|on)$/i.test(found);
  };
  const [workers, wait] = [text('workers'), text('lock_timeout')];
  if (wait && secondsIn(wait) === undefined)
    report(child(node, 'lock_timeout')!, "'lock_timeout' must be a time such as 30s or 5m.");
  if (child(node, 'instance_path') && (child(node, 'state_url') || child(node, 'deployment')))
    report(
      child(node, 'instance_path')!,
      "Give 'instance_path' for a folder, or 'state_url' and 'deployment', not both.",
    );
  return {
    template: text('template'),
    inputs: textsOf(child(node, 'inputs')),
    sources: entriesOf(node, 'sources').map((entry) => [entry.key.text, readSource(entry, report)]),
    substitutes: child(node, 'substitutes') && textsOf(child(node, 'substitutes')),
    profilePaths: child(node, 'profile_paths') && textsOf(child(node, 'profile_paths')),
    inventory: text('inventory'),
    inputsJinja: isOn('inputs_jinja'),
    lenient: isOn('lenient'),
    allowDangling: isOn('allow_dangling'),
    offline: isOn('offline'),
    onImmutable: text('on_immutable') as ConfigEntry['onImmutable'],
    workers: workers === undefined ? undefined : Number(workers),
    lockTimeout: wait === undefined ? undefined : secondsIn(wait),
    instancePath: text('instance_path'),
    stateUrl: text('state_url'),
    deployment: text('deployment'),
    sshUser: ssh && text('user', ssh),
    sshIdentityFile: ssh && text('identity_file', ssh),
    sshHostKeyChecking: ssh && isOn('host_key_checking', ssh),
    renamedFrom: text('renamed_from'),
    location: locate(name),
  };
}

function readSource({ key, value }: MapEntry, report: Report): SourceEntry {
  const location = locate(key);
  const [output, project, environment] = ['output', 'project', 'env'].map((name) => textOf(value, name));
  const command = textsOf(child(value, 'command'));
  if (command.length > 0 ? (output ?? project ?? environment) !== undefined : output === undefined)
    report(key, `The source '${key.text}' must have either 'command', or 'output' with its 'project' and 'env'.`);
  return output === undefined
    ? { kind: 'command', command, location }
    : { kind: 'output', output, project: project ?? '.', environment, location };
}

function describe(violation: ErrorObject, tree: TreeNode): Diagnostic {
  const find = placeFinder(tree);
  const place = find(pathOf(violation));
  const problem = (span: Span, message: string, hint?: string): Diagnostic =>
    at(span, error('bad-config', message, hint));
  switch (violation.keyword) {
    case 'additionalProperties': {
      const key = find([...pathOf(violation), String(violation.params.additionalProperty)]).key!;
      const known = Object.keys(violation.parentSchema?.properties as object);
      const hint = suggest(key.text, known) ?? `The keys here are ${known.join(', ')}.`;
      return problem(key, `Unknown key '${key.text}' in ${place.label}.`, hint);
    }
    case 'minimum':
      return problem(place.node, `${place.label} must be 1 or more.`);
    case 'minItems':
      return problem(place.node, `${place.label} must not be empty.`);
    default: {
      const described = { ...describeViolation(violation, place), code: 'bad-config' };
      if (place.key?.text !== 'command') return described;
      return { ...described, hint: 'No shell runs it, so list the program and each argument: [cat, token.txt].' };
    }
  }
}
