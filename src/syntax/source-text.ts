import type { Location } from '../diagnostics/diagnostic.js';
import { MASK } from '../support/placeholders.js';

const EXCERPT_CHARACTERS = 400;

/** The text of one file, which turns offsets into locations and keeps secrets out of their excerpts. */
export class SourceText {
  /** Set by the parser. Whatever is written in a final TOSCA 2.0 file keeps that version's rules, wherever it is used. */
  isTosca2 = false;
  private lineStarts?: number[];
  /** The end of each masked range, by its start. No range crosses a line's end. */
  private readonly masks = new Map<number, number>();

  constructor(
    /** The path as a user would type it, or a URL. */
    readonly name: string,
    readonly text: string,
    /** Any line of an inputs file may hold a secret, so only templates are quoted. */
    readonly role: 'template' | 'inputs' | 'built-in',
  ) {}

  mask(start: number, end: number): void {
    if (this.role !== 'template') return;
    for (const line of this.text.slice(start, end).split('\n')) {
      const from = start + line.length - line.trimStart().length;
      start += line.length + 1;
      if (start - 1 > (this.masks.get(from) ?? from)) this.masks.set(from, start - 1);
    }
  }

  /** The excerpt is cut each time it is read, so it honours later masks. Copying the location fixes it. */
  locate(start: number, end: number): Location {
    const starts = (this.lineStarts ??= lineStartsOf(this.text));
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (starts[middle]! <= start) low = middle;
      else high = middle - 1;
    }
    const lineStart = starts[low]!;
    const lineEnd = (starts[low + 1] ?? this.text.length + 1) - 1;
    const place = { file: this.name, line: low + 1, column: start - lineStart + 1 };
    if (this.role !== 'template' || place.column > EXCERPT_CHARACTERS) return place;
    const excerptEnd = Math.min(lineEnd, lineStart + EXCERPT_CHARACTERS);
    const length = Math.max(1, Math.min(end, excerptEnd) - start);
    const upTo = (position: number): string => this.excerpt(lineStart, Math.min(position, excerptEnd));
    return {
      ...place,
      length,
      get excerpt() {
        return upTo(excerptEnd);
      },
      get shifted() {
        const [from, to] = [upTo(start).length, upTo(end).length];
        const shown = { column: from + 1, length: Math.max(1, to - from) };
        return shown.column === place.column && shown.length === length ? undefined : shown;
      },
    };
  }

  private excerpt(from: number, to: number): string {
    let shown = '';
    let maskEnd = from;
    for (let position = from; position < to; position++) {
      const end = this.masks.get(position);
      if (position >= maskEnd) shown += end === undefined ? this.text[position] : MASK;
      maskEnd = Math.max(maskEnd, end ?? 0);
    }
    // Control characters could drive the terminal that shows them.
    return shown.replace(/[^\P{Cc}\t]/gu, '\ufffd');
  }
}

function lineStartsOf(text: string): number[] {
  const starts = [0];
  for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) starts.push(end + 1);
  return starts;
}
