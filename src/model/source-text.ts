import type { Location } from '../diagnostics/diagnostic.js';

const MASK = '(sensitive)';
const EXCERPT_CHARACTERS = 400;

/** The text of one file, which turns offsets into locations and keeps secrets out of their excerpts. */
export class SourceText {
  private lineStarts?: number[];
  /** The end of each masked range, by its start. */
  private readonly masks = new Map<number, number>();

  constructor(
    /** The path as a user would type it, or a URL. */
    readonly name: string,
    readonly text: string,
    /** Any line of an inputs file may hold a secret, so only templates are quoted. */
    readonly role: 'template' | 'inputs' | 'built-in',
  ) {}

  mask(start: number, end: number): void {
    if (end > (this.masks.get(start) ?? start)) this.masks.set(start, end);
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
    const cut = (): string => this.excerpt(lineStart, excerptEnd);
    return {
      ...place,
      length: Math.max(1, Math.min(end, excerptEnd) - start),
      get excerpt() {
        return cut();
      },
    };
  }

  private excerpt(from: number, to: number): string {
    const ranges: [number, number][] = [];
    this.masks.forEach((end, start) => start < to && end > from && ranges.push([start, end]));
    let shown = '';
    let position = from;
    for (const [start, end] of ranges.sort(([a], [b]) => a - b)) {
      if (start >= position || shown === '') shown += this.text.slice(position, start) + MASK;
      position = Math.max(position, end);
    }
    // Control characters could drive the terminal that shows them.
    return (shown + this.text.slice(position, to)).replace(/[^\P{Cc}\t]/gu, '\ufffd');
  }
}

function lineStartsOf(text: string): number[] {
  const starts = [0];
  for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) starts.push(end + 1);
  return starts;
}
