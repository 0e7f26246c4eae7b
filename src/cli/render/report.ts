import { planDocument } from './plan-document.js';
import type { PlanReport } from '../../engine/plan-report.js';
import { counted } from '../../support/words.js';
import { renderData } from './data.js';
import { PLAIN, type Palette } from './palette.js';
import { changeLines, paint, worthShowing, type Line } from './plan-lines.js';
import { summarisePlan, summariseRefresh } from './plan-summary.js';
import { oneLine } from './words.js';

type Subject = 'plan' | 'refresh';

/** GitHub refuses a comment of more than 65,536 characters. */
const LONGEST_COMMENT = 60_000;
const MOST_UNFOLDED_LINES = 60;

export function renderReport(report: PlanReport, of: Subject, format: string | undefined, palette: Palette): string {
  if (format === 'text') return asText(report, of, palette);
  return format === 'markdown' ? asMarkdown(report, of) : renderData(planDocument(report), format);
}

const summaryOf = (report: PlanReport, of: Subject): string =>
  of === 'plan' ? summarisePlan(report) : summariseRefresh(report);

function asText(report: PlanReport, of: Subject, palette: Palette): string {
  const render = ({ sign, column, text }: Line): string =>
    `${' '.repeat(column - sign.length)}${paint(sign, sign, palette)} ${text}`;
  const blocks = worthShowing(report).map((change) => changeLines(change, of, palette).map(render).join('\n'));
  return [...blocks, palette.bold(summaryOf(report, of))].join('\n\n');
}

/** A diff is coloured by its first column. */
function asDiffLine({ sign, column, text }: Line): string {
  const marker = sign === '+' || sign === '-' || sign === ' ' ? sign : '!';
  return `${marker} ${(marker === '!' ? sign : '').padStart(column)} ${text}`;
}

/** For a pull-request comment: the count and the warnings on top, then the text as a diff. */
function asMarkdown(report: PlanReport, of: Subject): string {
  const blocks = worthShowing(report).map((change) => changeLines(change, of, PLAIN).map(asDiffLine).join('\n'));
  const notes = report.warnings.map(({ message, hint }) => {
    const text = oneLine(`${message.replace(/\.$/, '')}. ${hint ?? ''}`).trim();
    return `> **Warning:** ${text.replace(/[\\`*_<>[\]]/g, '\\$&')}`;
  });
  let room = LONGEST_COMMENT - notes.join('\n\n').length;
  const shown = blocks.filter((block) => (room -= block.length + 2) >= 0);
  const cut = blocks.length - shown.length;
  return [
    `### ${summaryOf(report, of)}`,
    ...notes,
    ...(cut > 0 ? [`> **Too long:** this leaves out ${counted(cut, 'change')}. The text format shows them all.`] : []),
    ...(shown.length > 0 ? [fenced(shown.join('\n\n'))] : []),
  ].join('\n\n');
}

function fenced(body: string): string {
  const fence = '`'.repeat([...body.matchAll(/`+/g)].reduce((longest, [run]) => Math.max(longest, run.length + 1), 3));
  const block = `${fence}diff\n${body}\n${fence}`;
  return body.split('\n').length > MOST_UNFOLDED_LINES
    ? `<details><summary>Show the changes</summary>\n\n${block}\n\n</details>`
    : block;
}
