import type { OutputValue } from '../../commands/outputs.js';
import { counted } from '../../support/words.js';
import type { Size } from '../reporters/footer.js';
import type { Palette } from './palette.js';
import { renderValue } from './value-text.js';
import { oneLine } from './words.js';

/** What one worker is running. */
export interface Activity {
  readonly instance: string;
  readonly operation: string;
  readonly task?: string;
  readonly seconds: number;
}

export interface Progress {
  readonly done: number;
  readonly total: number;
  readonly seconds: number;
  readonly running: readonly Activity[];
}

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const LONGEST_BAR = 24;
/** Below this, a task gets a line of its own. */
const WIDE = 72;

export function renderDuration(seconds: number): string {
  if (seconds < 59.95) return `${seconds.toFixed(1)}s`;
  const whole = Math.round(seconds);
  const pad = (part: number): string => String(Math.floor(part)).padStart(2, '0');
  return whole < 3600
    ? `${Math.floor(whole / 60)}m${pad(whole % 60)}s`
    : `${Math.floor(whole / 3600)}h${pad((whole % 3600) / 60)}m`;
}

/** One frame of the live view. It fits the terminal both ways. */
export function renderProgress(progress: Progress, { columns, rows }: Size, palette: Palette): string[] {
  const width = columns - 1;
  const spinner = palette.cyan(SPINNER[Math.floor(progress.seconds * 10) % SPINNER.length]);
  const blocks = progress.running.map((activity) => renderActivity(activity, spinner, width, palette));
  const lines = [renderBar(progress, width, palette)];
  for (const [index, block] of blocks.entries()) {
    const reserved = index === blocks.length - 1 ? 1 : 2;
    if (lines.length + block.length + reserved > rows)
      return [...lines, palette.dim(fit(`  and ${blocks.length - index} more`, width))];
    lines.push(...block);
  }
  return lines;
}

function renderBar({ done, total, seconds }: Progress, width: number, palette: Palette): string {
  const count = `${done}/${total} operations`;
  const time = renderDuration(seconds);
  // Room is kept for the longest count and time, so that the bar does not jump.
  const length = Math.min(LONGEST_BAR, width - `${total}/${total} operations  00m00s `.length);
  if (length < 4) return fit(`${done}/${total}  ${time}`, width);
  const filled = Math.min(length, Math.floor((length * done) / total));
  const bar = palette.green('━'.repeat(filled)) + palette.dim('─'.repeat(length - filled));
  return `${bar} ${palette.bold(count)}  ${palette.dim(time)}`;
}

function renderActivity(activity: Activity, spinner: string, width: number, palette: Palette): string[] {
  const time = renderDuration(activity.seconds);
  const operation = activity.operation.replace(/^(Standard|Configure)\./, '');
  const subject = fit(`${activity.instance} ${operation}`, width - time.length - 3);
  const line = `${spinner} ${subject} ${palette.dim(time)}`;
  if (width < WIDE) return [line, palette.dim(fit(`    ${activity.task ?? ''}`, width))];
  const room = width - subject.length - time.length - 3;
  return [activity.task === undefined || room < 8 ? line : line + palette.dim(fit(` · ${activity.task}`, room))];
}

function fit(text: string, width: number): string {
  const characters = [...oneLine(text)];
  return characters.length <= width ? characters.join('') : `${characters.slice(0, Math.max(0, width - 1)).join('')}…`;
}

export function renderTally({ done, total, seconds }: Progress, failed: boolean): string {
  const time = renderDuration(seconds);
  return failed ? `${done} of ${counted(total, 'operation')} in ${time}` : `${counted(done, 'operation')} in ${time}`;
}

export function renderOutputList(outputs: readonly OutputValue[], palette: Palette): string {
  const width = Math.max(...outputs.map(({ name }) => name.length));
  const lines = outputs.map(({ name, exact }) => `  ${name.padEnd(width)} = ${renderValue(exact)}`);
  return [palette.bold('Outputs:'), ...lines].join('\n');
}
