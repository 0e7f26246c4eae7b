import { stripVTControlCharacters } from 'node:util';
import type { OutputValue } from '../../commands/outputs.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import type { OperaEvent } from '../../engine/options.js';
import type { PlanReport } from '../../engine/plan-report.js';
import type { Doing } from '../../planner/tasks/task.js';
import type { OperationLog } from '../../storage/documents.js';
import { paletteFor, type Palette } from '../render/palette.js';
import { summariseApplied } from '../render/plan-summary.js';
import {
  renderDuration,
  renderOutputList,
  renderProgress,
  renderTally,
  type Activity,
  type Progress,
} from '../render/progress.js';
import { oneLine, renderRetry } from '../render/words.js';
import { Footer } from './footer.js';
import type { Detail, Reporter } from './reporter.js';

const DONE: Readonly<Record<Doing, string>> = {
  deploy: 'deployed',
  undeploy: 'undeployed',
  update: 'updated',
  refresh: 'refreshed',
  import: 'imported',
  notify: 'notified',
  validate: 'validated',
};

const now = (): number => performance.now() / 1000;

/** For a person at a terminal: a line for each finished instance, above a view of what is running. */
export class LiveReporter implements Reporter {
  private readonly palette: Palette;
  private readonly footer: Footer;
  private readonly running = new Map<number, Omit<Activity, 'seconds'> & { readonly since: number }>();
  /** By worker: how long the operations of its present instance have taken. */
  private readonly spent = new Map<number, number>();
  private plan?: PlanReport;
  /** Set from the first round until the summary. */
  private since?: number;
  private done = 0;
  private total = 0;

  /** `plain` words the messages and diagnostics. */
  constructor(
    private readonly terminal: NodeJS.WriteStream,
    private readonly plain: Reporter,
    private readonly detail: Detail,
  ) {
    this.palette = paletteFor(terminal);
    this.footer = new Footer(terminal, (size) => renderProgress(this.progress(), size, this.palette));
  }

  event(event: OperaEvent): void {
    const { palette } = this;
    switch (event.type) {
      case 'plan':
        this.plan = event.plan;
        return;
      case 'round-started':
        this.since ??= now();
        this.total += event.operations;
        if (this.total > 0) this.footer.show();
        return;
      case 'instance-started':
        return void this.spent.delete(event.worker);
      case 'instance-finished': {
        const spent = this.spent.get(event.worker);
        const time = spent === undefined ? '' : ` ${palette.dim(renderDuration(spent))}`;
        return this.print(`${palette.green('✓')} ${oneLine(event.instance)} ${DONE[event.doing]}${time}`);
      }
      case 'trigger-finished':
        return this.print(`${palette.green('✓')} trigger ${oneLine(event.trigger)} fired`);
      case 'operation-started':
        return void this.running.set(event.worker, { ...event, since: now() });
      case 'task-started': {
        const activity = this.running.get(event.worker);
        if (activity) this.running.set(event.worker, { ...activity, task: event.task });
        return;
      }
      case 'operation-finished':
        this.running.delete(event.worker);
        this.spent.set(event.worker, (this.spent.get(event.worker) ?? 0) + event.seconds);
        if (event.ok) this.done++;
        if (!event.ok || this.detail !== 'progress') this.printOutput(event);
        return;
      case 'operation-retrying': {
        const { worker, instance, operation, nextTry, tries } = event;
        this.running.set(worker, { instance, operation, task: `waiting for try ${nextTry} of ${tries}`, since: now() });
        return this.print(`${palette.yellow('↻')} ${oneLine(renderRetry(event))}`);
      }
      case 'message':
      case 'warning':
        return this.footer.above(() => this.plain.event(event));
      case 'trigger-started':
      case 'debug':
        return;
    }
  }

  fail(diagnostics: readonly Diagnostic[]): void {
    this.summarise(true);
    this.plain.fail(diagnostics);
  }

  showOutputs(outputs: readonly OutputValue[]): void {
    this.close();
    if (outputs.length > 0) this.print(`\n${renderOutputList(outputs, this.palette)}`);
  }

  close(): void {
    this.summarise(false);
  }

  private summarise(failed: boolean): void {
    const { palette, plan } = this;
    this.footer.hide();
    if (this.since === undefined) return;
    const tally = renderTally(this.progress(), failed);
    const applied = plan && summariseApplied(plan);
    this.since = undefined;
    if (failed) this.print(`\n${palette.red(palette.bold('Stopped'))} after ${tally}.`);
    else if (this.total > 0 || applied)
      this.print(`\n${palette.green(palette.bold('Done:'))} ${applied ? `${applied}; ` : ''}${tally}.`);
  }

  private progress(): Progress {
    const moment = now();
    const running = [...this.running]
      .sort(([a], [b]) => a - b)
      .map(([, activity]) => ({ ...activity, seconds: moment - activity.since }));
    return { done: this.done, total: this.total, seconds: moment - (this.since ?? moment), running };
  }

  private printOutput({ instance, operation, ok, seconds, stdout, stderr }: OperationLog): void {
    const { palette } = this;
    const subject = oneLine(`${instance} ${operation}`);
    const heading = ok ? `${palette.green('✓')} ${subject}` : `${palette.red('✗')} ${subject} ${palette.red('failed')}`;
    const output = stripVTControlCharacters(`${stdout}\n${stderr}`)
      .split('\n')
      // Ansible pads its headings with stars to a width that is not this terminal's.
      .map((line) => line.replace(/ \*{3,}\s*$/, '').trimEnd())
      .filter((line) => line !== '')
      .map((line) => `  ${palette.dim('│')} ${line}`);
    this.print([`${heading} ${palette.dim(renderDuration(seconds))}`, ...output].join('\n'));
  }

  private print(text: string): void {
    this.footer.above(() => this.terminal.write(`${text}\n`));
  }
}
