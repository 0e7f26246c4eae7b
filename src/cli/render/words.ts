import type { OperaEvent } from '../../engine/options.js';

/** Names come from templates and playbooks, and may hold line breaks or a terminal's control codes. */
export const oneLine = (text: string): string => text.replace(/\p{Cc}+/gu, ' ');

export const clipped = (text: string, width: number): string =>
  text.length > width ? `${text.slice(0, width)}…` : text;

/** Columns padded to their widest cell. */
export function table(rows: readonly (readonly string[])[]): string {
  const widths = rows[0]!.map((_, column) => rows.reduce((widest, row) => Math.max(widest, row[column]!.length), 0));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column]!))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

export function renderRetry(event: Extract<OperaEvent, { type: 'operation-retrying' }>): string {
  const { instance, operation, nextTry, tries, delaySeconds } = event;
  return `Trying ${operation.split('.').at(-1)} on ${instance} again in ${delaySeconds}s (try ${nextTry} of ${tries})`;
}
