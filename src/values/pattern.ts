import { Script, createContext, type Context } from 'node:vm';
import { LIMITS } from '../diagnostics/limits.js';

const LEADING_FLAGS = /^\(\?([aimsux]+)\)/;
const PYTHON_SYNTAX = /\\[^]|\[\^?\]?(?:\\[^]|[^\]\\])*\]|\(\?P<|\(\?P=\w+\)|\(\?#[^)]*\)|\{,(?=\d+\})|#.*|\s/g;
const [START, END] = ['(?<![^])', '(?![^])'];

/** A pattern in Python's or JavaScript's syntax, which must match the whole text or a part. Unset if it is malformed. */
export function compilePattern(pattern: string, extent: 'whole' | 'part' = 'whole'): RegExp | undefined {
  const flags = LEADING_FLAGS.exec(pattern)?.[1] ?? '';
  const source = translate(pattern.replace(LEADING_FLAGS, ''), flags.includes('x'));
  const kept = [...'ims'].filter((flag) => flags.includes(flag)).join('') + (/\\p\{/.test(source) ? 'u' : '');
  try {
    if (extent === 'part') return new RegExp(source, kept);
    // Compiled alone first, so that a stray parenthesis cannot pair up with the wrapper's.
    return new RegExp(`${START}(?:${new RegExp(source, kept).source})${END}`, `${kept}y`);
  } catch {
    return undefined;
  }
}

function translate(pattern: string, verbose: boolean): string {
  return pattern.replace(PYTHON_SYNTAX, (part) => {
    if (part === '\\A') return START;
    if (part === '\\Z' || part === '\\z') return END;
    if (part === '(?P<') return '(?<';
    if (part === '{,') return '{0,';
    if (part.startsWith('(?P=')) return `\\k<${part.slice(4, -1)}>`;
    if (part.startsWith('[')) return part.replace(/^(\[\^?)\](?=[^])/, '$1\\]');
    if (part.startsWith('(?#') || (verbose && /^[#\s]/.test(part))) return '';
    return part.startsWith('#') ? `#${translate(part.slice(1), verbose)}` : part;
  });
}

const TEST = new Script('test()');
let context: Context | undefined;
/** Time spent since the program last waited, which is to say on one check of a template or one plan. */
let spent = 0;

/** Unset if matching runs out of time, which only `node:vm` can enforce on a regular expression. */
export function matchesPattern(pattern: RegExp, text: string): boolean | undefined {
  if (spent >= LIMITS.allPatternsMilliseconds) return undefined;
  if (spent === 0) queueMicrotask(() => (spent = 0));
  // Timed from inside, as starting the watchdog takes longer than an ordinary match.
  const test = (): boolean => {
    const start = performance.now();
    pattern.lastIndex = 0;
    const matches = pattern.test(text);
    spent += performance.now() - start;
    return matches;
  };
  context = Object.assign(context ?? createContext(), { test });
  try {
    return TEST.runInContext(context, { timeout: LIMITS.patternMilliseconds }) === true;
  } catch {
    spent += LIMITS.patternMilliseconds;
    return undefined;
  }
}
