import { cached } from '../support/cached.js';

export type Range = readonly [start: number, end: number];

const HEAD_LENGTH = 4;

/** Finds any of many texts inside another. A regular expression would do, but engines limit its size. */
export class TextSet {
  private readonly texts = new Set<string>();
  /** The lengths of the texts that begin with the same few characters. */
  private readonly lengthsByHead = new Map<string, Set<number>>();
  private readonly headLengths = new Set<number>();

  get isEmpty(): boolean {
    return this.texts.size === 0;
  }

  add(text: string): void {
    const head = text.slice(0, HEAD_LENGTH);
    this.texts.add(text);
    this.headLengths.add(head.length);
    cached(this.lengthsByHead, head, () => new Set()).add(text.length);
  }

  /** Every occurrence, overlapping ones included. */
  rangesIn(text: string): Range[] {
    const ranges: Range[] = [];
    for (const headLength of this.headLengths) {
      for (let start = 0; start + headLength <= text.length; start++) {
        const lengths = this.lengthsByHead.get(text.slice(start, start + headLength));
        if (!lengths) continue;
        for (const length of lengths) {
          const end = start + length;
          if (end <= text.length && this.texts.has(text.slice(start, end))) ranges.push([start, end]);
        }
      }
    }
    return ranges;
  }
}

/** Ranges that overlap get one replacement. */
export function replaceRanges(text: string, ranges: readonly Range[], replacement: string): string {
  let result = '';
  let done = 0;
  for (const [start, end] of ranges.toSorted(([a], [b]) => a - b)) {
    if (start >= done) result += text.slice(done, start) + replacement;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}
