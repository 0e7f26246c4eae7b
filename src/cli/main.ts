import { CommanderError, type Command } from 'commander';
import { OperaError, error, messageOf, type Diagnostic } from '../diagnostics/diagnostic.js';
import { expandAbbreviations } from './abbreviations.js';
import { UsageError } from './flags.js';
import { Invocation } from './invocation.js';
import { createProgram } from './program.js';

/** Runs one command line, and resolves to its exit status. */
export async function main(argv: readonly string[]): Promise<number> {
  surviveOutputErrors();
  const invocation = new Invocation(argv);
  // Ending here is no worse than being killed, which the state and the runner's guard are built for.
  process.on('uncaughtException', (thrown) => {
    invocation.fail([unexpected(withoutMessage(thrown))]);
    invocation.close();
    process.exit(1);
  });
  const program = createProgram(invocation, argv[0]);
  try {
    await program.parseAsync(expandAbbreviations(program, argv), { from: 'user' });
    return invocation.exitCode;
  } catch (thrown) {
    if (thrown instanceof CommanderError && thrown.exitCode === 0) return 0;
    if (thrown instanceof CommanderError || thrown instanceof UsageError) {
      // Commander has shown the help itself when only the command is missing.
      if (!(thrown instanceof CommanderError && thrown.code === 'commander.help'))
        await reportMisuse(thrown.message.replace(/^error: /, ''), program, argv, invocation);
      // With --detailed-exitcode, 2 means that there are changes.
      return argv.some((word) => abbreviates(word, '--detailed-exitcode', '--det')) ? 1 : 2;
    }
    invocation.fail(thrown instanceof OperaError ? thrown.diagnostics : [unexpected(thrown)]);
    return 1;
  } finally {
    invocation.close();
  }
}

/** Output that is lost must not end a run halfway. It fails the command, unless its reader, such as `head`, went away. */
function surviveOutputErrors(): void {
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  process.stdout.once('error', ({ code, message }: NodeJS.ErrnoException) => {
    if (code === 'EPIPE') return;
    process.stderr.write(`error: Cannot write to stdout: ${message}\n`);
    process.once('exit', () => (process.exitCode = 1));
  });
}

const abbreviates = (word: string, long: string, shortest: string): boolean =>
  word.startsWith(shortest) && long.startsWith(word);

/** The command line did not parse, so the log format and the command are picked out of its words. */
async function reportMisuse(
  message: string,
  program: Command,
  argv: readonly string[],
  invocation: Invocation,
): Promise<void> {
  const words = argv.flatMap((word) => word.split('='));
  if (words.some((word, index) => abbreviates(word, '--log-format', '--log') && words[index + 1] === 'json'))
    await invocation.logAsJson();
  invocation.fail([error('usage', message)]);
  argv.reduce((parent, word) => parent.commands.find((child) => child.name() === word) ?? parent, program).outputHelp();
}

/** An error that no command caught has passed no redaction, so only its kind and its place are shown. */
function withoutMessage(thrown: unknown): Error {
  const { name = 'Error', code, stack = '' } = Object(thrown) as NodeJS.ErrnoException;
  const message = `an uncaught ${name}${code ? ` (${code})` : ''}`;
  const frames = stack.match(/^ +at .*:\d+:\d+\)?$/gm) ?? [];
  return Object.assign(new Error(message), { stack: [message, ...frames].join('\n') });
}

function unexpected(thrown: unknown): Diagnostic {
  if (thrown instanceof Error && 'syscall' in thrown) return error('system', thrown.message);
  const detail = process.env.OPERA_DEBUG && thrown instanceof Error ? thrown.stack : messageOf(thrown);
  return error(
    'internal',
    `Internal error: ${detail}`,
    'This is a bug in opera. OPERA_DEBUG=1 shows where it happened.',
  );
}
