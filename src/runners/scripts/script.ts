import { join as shellWords, quote, split } from 'shlex';
import type { RunFailure } from '../../executor/runner.js';
import { formatJson } from '../../values/json.js';
import { isScalar, string, type Entries } from '../../values/value.js';
import type { Operation, OperationResult } from '../operation.js';
import { findProgram, type Environment } from '../process/environment.js';
import { describeExit, OUTPUT_FILES, readPart, startInFolder, supervise } from '../process/supervise.js';
import { remoteByHand, runRemotely, type Command, type ScriptOutcome } from './remote.js';

export const INTERPRETERS = { bash: 'bash', python: 'python3' } as const;

const CHECK_PYTHON = 'import sys; sys.tracebacklimit = 0; compile(open(sys.argv[1], "rb").read(), sys.argv[1], "exec")';

export async function runScript(
  operation: Operation,
  language: keyof typeof INTERPRETERS,
  primary: string,
): Promise<OperationResult> {
  const { request } = operation;
  if (request.work.kind === 'check') {
    const options = language === 'bash' ? ['-n'] : ['-c', CHECK_PYTHON];
    const command: Command = [INTERPRETERS[language], ...options, scriptPath(operation, primary)];
    return resultOf(primary, await runLocally(operation, command, {}), 'syntax');
  }
  const command = commandFor(operation, language, primary);
  return resultOf(primary, await runOnHost(operation, command, variablesOf(request.inputs)));
}

/** Writes what the script needs to run without us, and returns the command. The inputs stay off its command line. */
export function scriptByHand(operation: Operation, language: keyof typeof INTERPRETERS, primary: string): string {
  const { request, folder, connection } = operation;
  const [program, ...args] = commandFor(operation, language, primary);
  const lines = [
    'cd "$(dirname "$0")/work" || exit',
    `set -- "$(command -v ${quote(program)})" "$PWD/../outputs"`,
    ...Object.entries(variablesOf(request.inputs)).map(([name, text]) => `export ${name}=${quote(text)}`),
    `OPERA_OUTPUTS=$2 exec "$1" ${shellWords(args)}`,
  ];
  const starter = folder.write('run.sh', `${lines.join('\n')}\n`);
  return `sh ${quote(connection.target.connection === 'ssh' ? remoteByHand(operation) : starter)}`;
}

function commandFor(operation: Operation, language: keyof typeof INTERPRETERS, primary: string): Command {
  const { python } = operation.connection.target;
  // Scripts get neither Ansible's discovery nor its templates.
  const chosen = language === 'python' && python && !/^auto|\{/.test(python) ? split(python) : [];
  const [program = INTERPRETERS[language], ...options] = chosen;
  return [program, ...options, scriptPath(operation, primary)];
}

/** The prefix keeps a name that starts with a dash from reading as an option. */
function scriptPath({ folder }: Operation, primary: string): string {
  return `.${folder.workPath(primary).slice(folder.work.length)}`;
}

/** A file goes to its path, or into it if that is a folder; a folder's contents go into its path. */
export async function copyFiles(
  operation: Operation,
  copies: readonly { readonly from: string; readonly to: string }[],
): Promise<OperationResult> {
  const { folder } = operation;
  const script = String.raw`set -e
work=$PWD
cd
copy() {
  from=$work$1 to=$2
  case $to in /*) ;; *) to=./$to ;; esac
  if [ -d "$from" ]; then mkdir -p "$to"; cp -Rf "$from/." "$to"; return; fi
  case $to in */) mkdir -p "$to" ;; *) mkdir -p "$(dirname "$to")" ;; esac
  if [ -d "$to" ]; then to=$to/$(basename "$from"); fi
  cp -f "$from" "$to"
  if [ -x "$from" ]; then chmod +x "$to"; fi
}
while [ $# -gt 0 ]; do copy "$1" "$2"; shift 2; done`;
  const paths = copies.flatMap(({ from, to }) => [
    folder.workPath(from).slice(folder.work.length),
    to.replace(/^~(\/|$)/, './'),
  ]);
  return resultOf('Copying the artifacts', await runOnHost(operation, ['sh', '-c', script, 'copy', ...paths], {}));
}

function runOnHost(operation: Operation, command: Command, variables: Environment): Promise<ScriptOutcome> {
  const { connection } = operation.connection.target;
  if (connection === 'local') return runLocally(operation, command, variables);
  if (connection === 'ssh') return runRemotely(operation, command, variables);
  throw new Error(`only playbooks can use the connection '${connection}'`);
}

async function runLocally(
  operation: Operation,
  [name, ...args]: Command,
  variables: Environment,
): Promise<ScriptOutcome> {
  const { request, folder, env } = operation;
  // Found first, because an input may be named PATH.
  const program = findProgram(name, env);
  if (program === undefined) throw new Error(`${name} was not found`);
  const outputs = folder.path(OUTPUT_FILES.report);
  const outcome = await supervise(folder, request, {
    style: 'script',
    start: () => startInFolder(folder, [program, ...args], { ...env, ...variables, OPERA_OUTPUTS: outputs }),
  });
  return { ...outcome, report: outcome.interruption?.kind === 'too-much-output' ? '' : readPart(outputs).toString() };
}

/** Names are made fit for a shell, where `my-port` could be neither set nor read. */
function variablesOf(inputs: Entries): Environment {
  const variables = new Map<string, string>();
  const isFit = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name);
  for (const [name, value] of inputs) {
    if (value.kind === 'null') continue;
    const text = isScalar(value) ? value.text : formatJson(value);
    if (text.includes('\0')) throw new Error(`the input '${name}' holds a NUL character, which a variable cannot`);
    const variable = isFit(name) ? name : name.replace(/\W/g, '_').replace(/^(?=\d|$)/, '_');
    if (variables.has(variable)) throw new Error(`two inputs would both be the variable ${variable}`);
    variables.set(variable, text);
  }
  return Object.fromEntries(variables);
}

function resultOf(subject: string, outcome: ScriptOutcome, kind: RunFailure['kind'] = 'failed'): OperationResult {
  const { exit, interruption, stdout, stderr } = outcome;
  const lines = outcome.report.split(/\r?\n/);
  const outputs = new Map(
    lines.flatMap((line) => {
      const at = line.indexOf('=');
      return at > 0 ? [[line.slice(0, at).trim(), string(line.slice(at + 1))] as const] : [];
    }),
  );
  const malformed = lines.findIndex((line) => line.trim() !== '' && line.indexOf('=') < 1);
  let failure = interruption;
  if (exit.code !== 0) {
    const said = (stderr.trim() || stdout.trim()).split('\n').slice(-20).join('\n');
    failure ??= { kind, message: `${describeExit(subject, exit)}${said ? `: ${said}` : '.'}` };
  } else if (malformed >= 0) {
    const message = `Line ${malformed + 1} that ${subject} wrote to OPERA_OUTPUTS is not name=value.`;
    failure ??= { kind, message, hint: 'A value must fit on one line.' };
  }
  return { failure, outputs: [...outputs], stdout, stderr };
}
