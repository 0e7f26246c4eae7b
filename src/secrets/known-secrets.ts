import { stringLeavesOf } from '../source/string-leaves.js';
import { MASK } from '../support/placeholders.js';
import { children, isScalar, markSensitive, string, transform, type Value } from '../values/value.js';
import { bareText, rangesFromBare, readingsOf } from './bare-text.js';
import { visitSources, type SecretSources } from './sources.js';
import { DISTINCTIVE_LENGTH, PART_LENGTH, bareSpellings, exactSpellings } from './spellings.js';
import { TextSet, replaceRanges, type Range } from './text-set.js';

/** A copy that is safe to show: each sensitive part is replaced, and its siblings stay. */
export function mask(value: Value, replacement: Value = string(MASK)): Value {
  return transform(value, (part) => (part.sensitive && part.kind !== 'unknown' ? replacement : part));
}

/** Recognises known secrets in text that carries no marks, such as what a playbook prints or reports. */
export class KnownSecrets {
  private readonly texts = new Set<string>();
  private readonly unvisited: SecretSources[] = [];
  private readonly visited = new WeakSet<object>();
  private readonly unindexed: string[] = [];
  private readonly exact = new TextSet();
  private readonly bare = new TextSet();

  get isEmpty(): boolean {
    for (const sources of this.unvisited.splice(0))
      visitSources(sources, this.visited, (value, isSecret) => this.learn(value, isSecret));
    return this.texts.size === 0;
  }

  /** The sources are searched only when a secret is first looked for, as many commands show no value. */
  learnFrom(sources: SecretSources): this {
    this.unvisited.push(sources);
    return this;
  }

  learn(value: Value | undefined, inSecret = false): void {
    if (value === undefined) return;
    const secret = inSecret || value.sensitive === true;
    for (const child of children(value)) this.learn(child, secret);
    if (secret && isScalar(value) && value.kind !== 'boolean') this.learnText(value.text);
  }

  /** A copy that is safe to show. A text loses each secret in it, and a value each part that is or holds one. */
  redact(text: string): string;
  redact(value: Value): Value;
  redact(shown: string | Value): string | Value {
    if (typeof shown !== 'string') return mask(this.mark(shown));
    return this.isEmpty ? shown : replaceRanges(shown, this.rangesIn(shown), MASK);
  }

  /** Marks each leaf that holds a known secret. */
  mark(value: Value): Value {
    if (this.isEmpty) return value;
    return transform(value, (part) => {
      const texts = isScalar(part) ? [part.text] : part.kind === 'map' ? part.entries.map(([key]) => key) : [];
      return texts.some((text) => this.rangesIn(text).length > 0) ? markSensitive(part) : part;
    });
  }

  private learnText(text: string): void {
    if (this.texts.has(text) || text.trim() === '') return;
    this.texts.add(text);
    this.unindexed.push(text);
  }

  private rangesIn(text: string): Range[] {
    for (let secret; (secret = this.unindexed.pop()) !== undefined;) this.index(secret);
    const exact = this.exact.rangesIn(text).filter((range) => isDistinctive(text, range));
    const readings = this.bare.isEmpty ? [] : readingsOf(text);
    return [
      ...exact,
      ...readings.flatMap((reading) => rangesFromBare(text, reading, this.bare.rangesIn(bareText(text, reading)))),
    ];
  }

  private index(secret: string): void {
    for (const spelling of exactSpellings(secret)) this.exact.add(spelling);
    for (const spelling of bareSpellings(secret)) this.bare.add(spelling);
    // A playbook may parse it, and then prints and reports its leaves one by one.
    for (const leaf of [...stringLeavesOf(secret), ...assignedValuesOf(secret)])
      if (leaf.length >= PART_LENGTH) this.learnText(leaf);
  }
}

/** The values of a `.env` file's lines. */
function assignedValuesOf(text: string): string[] {
  return [...text.matchAll(/^(?:export )?[A-Z_][A-Z\d_]*=(["']?)(.*?)\1\r?$/gm)].map(([, , value]) => value!);
}

function isDistinctive(text: string, [start, end]: Range): boolean {
  return end - start >= DISTINCTIVE_LENGTH || !/[A-Za-z0-9]/.test(text.charAt(start - 1) + text.charAt(end));
}
