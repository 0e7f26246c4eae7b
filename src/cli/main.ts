import { CommanderError } from 'commander';
import { OperaError, error, messageOf, type Diagnostic } from '../diagnostics/diagnostic.js';
import { expandAbbreviations } from './abbreviations.js';
import { UsageError } from './flags.js';
import { Invocation } from './invocation.js';
import { createProgram } from './program.js';

/** Runs one command line, and resolves to its exit status. */
export async function main(argv: readonly string[]): Promise<number> {
  // A reader that goes away, such as `head`, must not end a run halfway.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  const invocation = new Invocation();
  const program = createProgram(invocation);
  const command = program.commands.find((candidate) => candidate.name() === argv[0]) ?? program;
  try {
    await program.parseAsync(expandAbbreviations(program, argv), { from: 'user' });
    return invocation.exitCode;
  } catch (thrown) {
    if (thrown instanceof CommanderError && thrown.exitCode === 0) return 0;
    if (thrown instanceof CommanderError || thrown instanceof UsageError) {
      if (thrown instanceof UsageError) process.stderr.write(`error: ${thrown.message}\n`);
      if (!(thrown instanceof CommanderError && thrown.code === 'commander.help'))
        process.stdout.write(command.helpInformation());
      // With --detailed-exitcode, 2 means that there are changes.
      return argv.some((word) => word.length > '--de'.length && '--detailed-exitcode'.startsWith(word)) ? 1 : 2;
    }
    invocation.reporter.fail(thrown instanceof OperaError ? thrown.diagnostics : [unexpected(thrown)]);
    return 1;
  } finally {
    invocation.close();
  }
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
