import { MASK } from '../support/placeholders.js';
import { escapeNonAscii } from '../values/json.js';
import { children, isScalar, markSensitive, string, transform, type Value } from '../values/value.js';
import { visitSources, type SecretSources } from './sources.js';

/** A copy that is safe to show: each sensitive part is replaced, and its siblings stay. */
export function mask(value: Value, replacement: Value = string(MASK)): Value {
  return transform(value, (part) => (part.sensitive && part.kind !== 'unknown' ? replacement : part));
}

/** Below this length a secret is matched only as a whole word, or it would blank out all text. */
const DISTINCTIVE_LENGTH = 4;

/** Recognises known secrets in text that carries no marks, such as what a playbook prints or reports. */
export class KnownSecrets {
  private readonly texts = new Set<string>();
  private readonly unvisited: SecretSources[] = [];
  private readonly visited = new WeakSet<object>();
  private pattern?: RegExp;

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
    if (!secret || !isScalar(value) || value.kind === 'boolean' || value.text.trim() === '') return;
    if (!this.texts.has(value.text)) this.pattern = undefined;
    this.texts.add(value.text);
  }

  /** A copy that is safe to show. A text loses each secret in it, and a value each part that is or holds one. */
  redact(text: string): string;
  redact(value: Value): Value;
  redact(shown: string | Value): string | Value {
    if (typeof shown !== 'string') return mask(this.mark(shown));
    return this.isEmpty ? shown : shown.replace(this.matcher(), MASK);
  }

  /** Marks each leaf that holds a known secret. */
  mark(value: Value): Value {
    if (this.isEmpty) return value;
    return transform(value, (part) => {
      const texts = isScalar(part) ? [part.text] : part.kind === 'map' ? part.entries.map(([key]) => key) : [];
      return texts.some((text) => this.redact(text) !== text) ? markSensitive(part) : part;
    });
  }

  private matcher(): RegExp {
    this.pattern ??= new RegExp(
      [...new Set([...this.texts].flatMap(spellings))]
        .sort((a, b) => b.length - a.length)
        .map((text) => {
          const exact = text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
          return text.length < DISTINCTIVE_LENGTH ? `(?<![A-Za-z0-9])${exact}(?![A-Za-z0-9])` : exact;
        })
        .join('|'),
      'g',
    );
    return this.pattern;
  }
}

/** The ways in which Ansible, Python, YAML and the shell write a text. */
function spellings(text: string): string[] {
  const json = (inner: string): string => JSON.stringify(inner).slice(1, -1);
  const ascii = escapeNonAscii(json(text));
  const python = json(text).replaceAll('\\"', '"');
  const singleQuoted = ["''", `'"'"'`, "'\\''"].map((quote) => text.replaceAll("'", quote));
  const quoted = [python, python.replaceAll("'", "\\'"), ...singleQuoted];
  const plain = [text, text.trim(), json(text), ascii, ...quoted];
  if (text.length < DISTINCTIVE_LENGTH) return plain;
  const bytes = Buffer.from(text);
  const lines = text.split(/\r?\n/).map((line) => line.trim());
  return [
    ...plain,
    ...plain.map(json),
    bytes.toString('base64').replace(/=+$/, ''),
    ...urlSpellings(bytes.toString()),
    ...lines.filter((line) => line.length >= 2 * DISTINCTIVE_LENGTH),
  ];
}

/** As JavaScript writes it, and Python's `quote`, with and without a safe `/`, and `quote_plus`. */
function urlSpellings(text: string): string[] {
  const loose = encodeURIComponent(text);
  const strict = loose.replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  return [loose, strict, strict.replaceAll('%2F', '/'), strict.replaceAll('%20', '+')];
}
