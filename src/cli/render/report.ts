import type { PlanReport } from '../../engine/plan-report.js';
import { counted } from '../../support/words.js';
import { renderData } from './data.js';
import { groupChanges, groupRecorded } from './like-instances.js';
import { PLAIN, type Palette } from './palette.js';
import { planDocument } from './plan-document.js';
import { changeLines, fileLines, paint, recordedLines, stepLines, worthShowing, type Line } from './plan-lines.js';
import { summarisePlan, summariseRefresh } from './plan-summary.js';
import { clipped, oneLine } from './words.js';

type Subject = 'plan' | 'refresh';

/** In bytes. GitHub refuses a comment of more than 65,536 characters. */
const LONGEST_COMMENT = 60_000;
/** The warnings' share of it, where they and the changes do not both fit. */
const ROOM_FOR_WARNINGS = 15_000;
const MOST_LINES_OF_A_CHANGE = 250;
const WIDEST_LINE = 1_000;
const MOST_UNFOLDED_LINES = 60;

export function renderReport(report: PlanReport, of: Subject, format: string | undefined, palette: Palette): string {
  if (format === 'text') return asText(report, of, palette);
  return format === 'markdown' ? asMarkdown(report, of) : renderData(planDocument(report), format);
}

const summaryOf = (report: PlanReport, of: Subject): string =>
  of === 'plan' ? summarisePlan(report) : summariseRefresh(report);

/** The paragraphs of a plan, the weightiest first. */
function blocksOf(report: PlanReport, of: Subject, palette: Palette): Line[][] {
  const { recorded = [], steps, diffs = [] } = report;
  return [
    ...groupChanges(worthShowing(report)).map(({ item, ids }) => changeLines(item, ids, of, palette)),
    ...(steps ? [stepLines(steps, palette)] : []),
    ...groupRecorded(recorded).map(({ item, ids }) => recordedLines(item, ids, palette)),
    ...diffs.map((diff) => fileLines(diff, palette)),
  ];
}

function asText(report: PlanReport, of: Subject, palette: Palette): string {
  const render = ({ sign, column, text }: Line): string =>
    `${' '.repeat(column - sign.length)}${paint(sign, sign, palette)} ${text}`;
  const blocks = blocksOf(report, of, palette).map((lines) => lines.map(render).join('\n'));
  return [...blocks, palette.bold(summaryOf(report, of))].join('\n\n');
}

/** A diff is coloured by its first column. */
function asDiffLine({ sign, column, text }: Line): string {
  const marker = sign === '+' || sign === '-' || sign === ' ' ? sign : '!';
  return `${marker} ${(marker === '!' ? sign : '').padStart(column)} ${text}`;
}

/** For a pull-request comment: the count and the warnings on top, then the text as a diff. */
function asMarkdown(report: PlanReport, of: Subject): string {
  const blocks = blocksOf(report, of, PLAIN).map((lines) => shortened(lines).map(asDiffLine).join('\n'));
  const notes = report.warnings.map(({ message, hint }) => {
    const text = oneLine(`${message.replace(/\.$/, '')}. ${hint ?? ''}`).trim();
    return `> **Warning:** ${text.replace(/[\\`*_<>[\]]/g, '\\$&')}`;
  });
  const shownNotes = fitting(notes, Math.max(ROOM_FOR_WARNINGS, LONGEST_COMMENT - sizeOf(blocks)));
  const shown = fitting(blocks, LONGEST_COMMENT - sizeOf(shownNotes));
  const cuts = [
    ...(shown.length < blocks.length ? [counted(blocks.length - shown.length, 'change')] : []),
    ...(shownNotes.length < notes.length ? [counted(notes.length - shownNotes.length, 'warning')] : []),
  ];
  return [
    `### ${summaryOf(report, of)}`,
    ...shownNotes,
    ...(cuts.length > 0
      ? [`> **Too long:** this leaves out ${cuts.join(' and ')}. The text format shows them all.`]
      : []),
    ...(shown.length > 0 ? [fenced(shown.join('\n\n'))] : []),
  ].join('\n\n');
}

/** So that one large change is cut short, and not left out. */
function shortened(lines: readonly Line[]): Line[] {
  const rest = lines.length - MOST_LINES_OF_A_CHANGE;
  const shown = lines
    .slice(0, MOST_LINES_OF_A_CHANGE)
    .map((line) => ({ ...line, text: clipped(line.text, WIDEST_LINE) }));
  return rest > 0 ? [...shown, { sign: ' ', column: 5, text: `# and ${counted(rest, 'more line')}` }] : shown;
}

const sizeOf = (paragraphs: readonly string[]): number =>
  paragraphs.reduce((size, paragraph) => size + Buffer.byteLength(paragraph) + 2, 0);

/** One that is too long does not keep out those after it. */
function fitting(paragraphs: readonly string[], room: number): string[] {
  return paragraphs.filter((paragraph) => {
    const size = sizeOf([paragraph]);
    if (size > room) return false;
    room -= size;
    return true;
  });
}

function fenced(body: string): string {
  const fence = '`'.repeat([...body.matchAll(/`+/g)].reduce((longest, [run]) => Math.max(longest, run.length + 1), 3));
  const block = `${fence}diff\n${body}\n${fence}`;
  return body.split('\n').length > MOST_UNFOLDED_LINES
    ? `<details><summary>Show the changes</summary>\n\n${block}\n\n</details>`
    : block;
}
