import { writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { messageOf, refusal, warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { CommonOptions, OperaEvent, Question, RunOptions, StateOptions } from '../engine/options.js';
import { maskPasswordsOf } from '../support/url-passwords.js';
import { stateOptions, type Flags } from './flags.js';
import { Hints } from './hints.js';
import { commands, render } from './late.js';
import { renderDestroyed } from './render/destroyed.js';
import { isCapableTerminal, paletteFor } from './render/palette.js';
import { LinesReporter } from './reporters/lines.js';
import type { Detail, Reporter } from './reporters/reporter.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const isOnTerminal = (): boolean => process.stdin.isTTY && process.stdout.isTTY;

/** V8 is tuned for servers, not for a run of seconds. Loading its module would cost `validate` more than it gains. */
async function tuneEngine(): Promise<void> {
  const { setFlagsFromString } = await import('node:v8');
  // With memory to spare, the heap would grow fourfold between collections.
  setFlagsFromString('--heap-growing-percent=30');
  // Inlining takes longer to compile than it saves, even on 10,000 nodes.
  setFlagsFromString('--no-turbo-inlining');
}

/** One run of the command line: where it reports, what it was signalled, and how it exits. */
export class Invocation {
  exitCode = 0;
  reporter: Reporter = new LinesReporter(process.stdout, 'progress');
  private flags: Flags = {};
  private detail: Detail = 'progress';
  private hints = new Hints();
  private listsDestroyed = false;
  private asking = false;
  private readonly drain = new AbortController();
  private readonly force = new AbortController();

  constructor(private readonly argv: readonly string[] = []) {}

  async begin(command: Command): Promise<void> {
    const flags = (this.flags = command.opts<Flags>());
    const detail = (this.detail = flags.verbose ? 'verbose' : command.name() === 'run' ? 'output' : 'progress');
    this.hints = new Hints(command);
    if (command.name() !== 'validate') await tuneEngine();
    if (flags.logFormat === 'json') return this.logAsJson();
    this.listsDestroyed = ['update', 'rollback'].includes(command.name()) && !isOnTerminal();
    // Progress must stay out of a result that a program will read.
    const progress = (flags.format ?? 'text') === 'text' ? process.stdout : process.stderr;
    this.reporter = new LinesReporter(progress, detail);
    const runsOperations = command.options.some((option) => option.long === '--workers');
    if (runsOperations && !flags.verbose && isCapableTerminal(progress)) {
      const { LiveReporter } = await import('./reporters/live.js');
      this.reporter = new LiveReporter(progress, this.reporter, detail);
    }
  }

  async logAsJson(): Promise<void> {
    const { JsonReporter } = await import('./reporters/json.js');
    this.reporter = new JsonReporter(this.detail);
  }

  common(): CommonOptions {
    return { onEvent: this.onEvent, onInputs: (isShowable) => this.hints.noteInputs(isShowable) };
  }

  state(): StateOptions {
    return { ...this.common(), ...stateOptions(this.flags) };
  }

  /** For commands that write. From here on a signal asks them to stop, where it would have ended the process. */
  writing(): RunOptions {
    for (const signal of SIGNALS) process.off(signal, this.onSignal).on(signal, this.onSignal);
    const { workers, lockTimeout, force, keepWorkdir } = this.flags;
    return {
      ...this.state(),
      workers,
      lockTimeout,
      keepWorkdir,
      signal: this.drain.signal,
      forceSignal: this.force.signal,
      confirm: force ? undefined : this.ask,
    };
  }

  say(text: string): void {
    this.reporter.event({ type: 'message', text });
  }

  fail(diagnostics: readonly Diagnostic[]): void {
    const masked = (text: string): string => maskPasswordsOf(this.argv, text);
    this.reporter.fail(
      diagnostics
        .map((found) => this.hints.complete(found))
        .map((found) => ({
          ...found,
          message: masked(found.message),
          hint: found.hint && masked(found.hint),
        })),
    );
  }

  /** After a deploy or update, for a reporter that shows them. */
  async showOutputs(): Promise<void> {
    if (!this.reporter.showOutputs) return;
    // The run has succeeded, whether or not its state can be read again just now.
    const found = await commands.outputs(stateOptions(this.flags)).catch(() => []);
    this.reporter.showOutputs(found);
  }

  /** Writes a command's result to stdout, or to the file of `--output`. */
  result(text: string): void {
    this.reporter.close?.();
    const { output } = this.flags;
    const whole = text === '' || text.endsWith('\n') ? text : `${text}\n`;
    if (output === undefined) return void process.stdout.write(whole);
    try {
      writeFileSync(output, whole);
    } catch (thrown) {
      throw refusal('unwritable-file', `Cannot write ${output}: ${messageOf(thrown)}`);
    }
  }

  close(): void {
    this.reporter.close?.();
    for (const signal of SIGNALS) process.off(signal, this.onSignal);
  }

  private readonly onEvent = (event: OperaEvent): void => {
    if (event.type === 'plan' && this.listsDestroyed) process.stderr.write(renderDestroyed(event.plan));
    if (event.type === 'round-started') this.hints.noteRun();
    this.reporter.event(
      event.type === 'warning' ? { ...event, diagnostic: this.hints.complete(event.diagnostic) } : event,
    );
  };

  private readonly onSignal = (): void => {
    if (this.asking) return this.drain.abort();
    const first = !this.drain.signal.aborted;
    const text = first
      ? 'Interrupted: starting nothing new, and waiting for running operations'
      : 'Interrupted again: stopping the running operations';
    this.reporter.event({
      type: 'warning',
      diagnostic: warning('interrupted', text, first ? 'Interrupt again to stop them.' : undefined),
    });
    (first ? this.drain : this.force).abort();
  };

  /** A plan is put to the user only on a terminal. Other questions are xOpera's, which also reads a pipe. */
  private readonly ask = async ({ text, plan }: Question): Promise<boolean> => {
    if (plan && !isOnTerminal()) return true;
    const { askYesOrNo } = await import('./prompt.js');
    if (plan) {
      process.stdout.write(`${await render.report(plan, 'plan', 'text', paletteFor(process.stdout))}\n\n`);
    }
    this.asking = true;
    return askYesOrNo(text, !plan, this.drain.signal).finally(() => (this.asking = false));
  };
}
