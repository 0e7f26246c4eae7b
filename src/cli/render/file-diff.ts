import type { FileDiff } from '../../engine/plan-report.js';
import { counted } from '../../support/words.js';
import { diffLines, folded, type Edit } from './line-diff.js';
import { clipped } from './words.js';

/** `#` is a note on what is not shown. */
export interface DiffLine {
  readonly sign: Edit['sign'] | '#';
  readonly text: string;
}

const MOST_LINES = 200;
const WIDEST_LINE = 400;

const WHY_NOT_SHOWN = {
  binary: 'it is not text',
  large: 'it is too large to show',
  unavailable: 'its content is not stored',
};

const note = (text: string): DiffLine => ({ sign: '#', text: ` ${text}` });

/** The changed lines of one file, with some context. */
export function changedLines(diff: FileDiff): DiffLine[] {
  if (diff.kind !== 'text') return [note(WHY_NOT_SHOWN[diff.kind])];
  const edits = diffLines(linesOf(diff.before), linesOf(diff.after));
  if (edits.length === 0) return [note('it is empty')];
  if (edits.every(({ sign }) => sign === ' ')) return [note('only its secrets or line ends differ')];
  const lines = folded(edits).map((edit) => {
    if (typeof edit === 'number') return note(counted(edit, 'unchanged line'));
    return { ...edit, text: clipped(edit.text, WIDEST_LINE) };
  });
  if (lines.length <= MOST_LINES) return lines;
  return [...lines.slice(0, MOST_LINES), note(`and ${counted(lines.length - MOST_LINES, 'more line')}`)];
}

function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
}
