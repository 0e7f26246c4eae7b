import { unknownCode, type DiagnosticCode, type UnknownSubject } from '../diagnostics/codes.js';
import { error, type Diagnostic } from '../diagnostics/diagnostic.js';
import { onlyIfUsed, unlessLenient } from '../diagnostics/lenience.js';
import { LIMITS } from '../diagnostics/limits.js';
import { suggest } from '../diagnostics/suggest.js';
import { findCycles, type Edges } from '../graph/order.js';
import { cached } from '../support/cached.js';
import { abridged, listed } from '../support/words.js';
import type { Name } from '../syntax/definitions.js';
import { at, type Span } from '../syntax/tree.js';

const MOST_EXPLAINED = 200;
/** Labels start with an article. A message may also start with a file's name, whose case must stay. */
const LEADING_ARTICLE = /^(?:t(?=he )|a(?=n? ))/;

/** Ends a resolution that has outgrown a limit. The problem is reported already. */
class TooLarge extends Error {}

/** Unset if the work outgrew a limit. */
export function withinLimits<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (thrown) {
    if (thrown instanceof TooLarge) return undefined;
    throw thrown;
  }
}

export interface CycleMember {
  readonly label: string;
  readonly span: Span;
}

/** Collects problems. One that several instances of a template share is kept once. */
export class Reporter {
  readonly diagnostics: Diagnostic[] = [];
  private explained = 0;
  private readonly seen = new Map<Span['source'] | undefined, Set<string>>();

  constructor(
    private readonly lenient: boolean,
    /** Whether a place lies in an imported definition that nothing uses. */
    private readonly isUnused: (span: Span) => boolean = () => false,
  ) {}

  error(span: Span | undefined, code: DiagnosticCode, message: string, hint?: string): void {
    this.add(span, { severity: 'error', code, message, hint });
  }

  warn(span: Span | undefined, code: DiagnosticCode, message: string, hint?: string): void {
    this.add(span, { severity: 'warning', code, message, hint });
  }

  /** Checking the rest of so large a topology would only cost time and memory. */
  tooLarge(span: Span | undefined, message: string): never {
    this.error(span, 'limit', message);
    throw new TooLarge(message);
  }

  /** An error of a kind that xOpera never looked for, which `--lenient` lets through. */
  errorUnlessLenient(span: Span | undefined, code: DiagnosticCode, message: string, hint?: string): void {
    const problem = error(code, message, hint);
    const isUnused = !this.lenient && span !== undefined && this.isUnused(span);
    this.add(span, isUnused ? onlyIfUsed(problem) : unlessLenient(problem, this.lenient));
  }

  /** Something that is valid TOSCA, but has no effect here. */
  ignored(span: Span | undefined, message: string, hint?: string): void {
    this.warn(span, 'not-executed', message, hint);
  }

  /** `owner` has no `what` of this name; without an owner, there is none anywhere. */
  unknown(name: Name, what: UnknownSubject, candidates: Iterable<string>, owner?: string): void {
    const message = owner ? `${owner} has no ${what} '${name.text}'.` : `Unknown ${what} '${name.text}'.`;
    this.error(name, unknownCode(what), message, this.suggest(name.text, candidates));
  }

  /** A suggestion or an explanation costs a pass over every node, which a flood of problems must not multiply. */
  explain<Text>(explanation: () => Text): Text | undefined {
    return this.explained++ < MOST_EXPLAINED ? explanation() : undefined;
  }

  suggest(name: string, candidates: Iterable<string>): string | undefined {
    return this.explain(() => suggest(name, candidates));
  }

  /** Reports each cycle at its first member, and returns the members of them all. */
  cycles<Key>(what: string, keys: Iterable<Key>, edges: Edges<Key>, describe: (key: Key) => CycleMember): Key[] {
    const cycles = findCycles(keys, edges);
    for (const cycle of cycles) {
      const members = cycle.map(describe);
      const labels = [...new Set(members.map(({ label }) => label))];
      this.error(members[0]!.span, 'cycle', `There is a cycle of ${what}: ${listed(labels)}.`);
    }
    return cycles.flat();
  }

  add(span: Span | undefined, { message, ...rest }: Diagnostic): void {
    const seen = cached(this.seen, span?.source, () => new Set());
    const key = `${span?.start}:${message}`;
    if (seen.has(key)) return;
    seen.add(key);
    const diagnostic = {
      ...rest,
      message: abridged(message, LIMITS.messageCharacters).replace(LEADING_ARTICLE, (letter) => letter.toUpperCase()),
    };
    this.diagnostics.push(span ? at(span, diagnostic) : diagnostic);
  }
}
