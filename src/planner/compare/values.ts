import { startsWith } from '../../model/subject.js';
import { markBySchema } from '../../values/conform.js';
import { sameValue } from '../../values/meaning.js';
import { childSchema, type Schema } from '../../values/schema.js';
import {
  children,
  hasUnknown,
  isEmpty,
  markSensitive,
  valueAt,
  withValueAt,
  type Path,
  type Value,
} from '../../values/value.js';
import { SetIndex, alignAsSets, covers } from './sets.js';

export interface Difference {
  readonly path: Path;
  readonly before: Value | undefined;
  readonly after: Value | undefined;
  readonly immutable: boolean;
  /** No change, and the old value stays: it is ignored, or is computed and no longer declared. */
  readonly excused: boolean;
}

export interface Rules {
  readonly ignored?: readonly Path[];
  /** What operations reported. Declaring that very value is no change. */
  readonly reported?: Value;
  /** The new value is only a default. */
  readonly defaulted?: boolean;
  /** Both values are facts and not declarations, so `computed` excuses nothing. */
  readonly facts?: boolean;
}

interface Pair {
  readonly before: Value | undefined;
  readonly after: Value | undefined;
  readonly reported: Value | undefined;
}

/** The leaves in which two values differ by meaning. A list item that comes or goes is one leaf, and so is a secret. */
export function differences(
  before: Value | undefined,
  after: Value | undefined,
  schema: Schema,
  rules: Rules = {},
): Difference[] {
  const walk = (pair: Pair, part: Schema, path: Path, within: boolean, isItem: boolean): Difference[] => {
    const comesOrGoes = isItem && (pair.before === undefined || pair.after === undefined);
    if (!comesOrGoes && !hasUnknown(pair.after) && sameValue(pair.before, pair.after, part)) return [];
    const immutable = within || part.immutable === true;
    const secret = part.sensitive || pair.before?.sensitive || pair.after?.sensitive;
    const shown = (value: Value | undefined): Value | undefined =>
      value && (secret ? markSensitive(value) : markBySchema(value, part));
    const leaf = { path, before: shown(pair.before), after: shown(pair.after), immutable, excused: false };

    const dropped = isEmpty(pair.after) || pair.after?.defaulted || (path.length === 0 && rules.defaulted);
    const computed = part.computed && dropped && !isEmpty(pair.before) && !rules.facts;
    if (computed || rules.ignored?.some((ignored) => startsWith(path, ignored)))
      return [{ ...leaf, ...pair, excused: true }];
    if (pair.after?.kind === 'unknown') return [{ ...leaf, immutable: immutable || holdsImmutable(part) }];
    const { reported } = pair;
    const isAdopted = comesOrGoes ? covers(reported, pair.after, part) : sameValue(reported, pair.after, part);
    if (!isEmpty(pair.after) && isAdopted) return [];

    const parts = split(pair, part);
    if (!parts) return [leaf];
    const inner = parts.flatMap(([step, child]) =>
      walk(child, childSchema(part, step), [...path, step], immutable, typeof step === 'number'),
    );
    const real = inner.filter((difference) => !difference.excused);
    if (!comesOrGoes && !(secret && real.length > 0)) return inner;
    return [{ ...leaf, immutable: immutable || real.some((difference) => difference.immutable) }];
  };
  return walk({ before, after, reported: rules.reported }, schema, [], false, false);
}

/** Pairs up the parts of two maps or two lists. */
function split({ before, after, reported }: Pair, schema: Schema): [string | number, Pair][] | undefined {
  const both = (kind: Value['kind']): boolean =>
    [before, after].every((value) => value?.kind === kind || isEmpty(value));
  if (both('map')) {
    const [old, now, told] = [before, after, reported].map(
      (value) => new Map(value?.kind === 'map' ? value.entries : []),
    );
    return [...new Set([...old!.keys(), ...now!.keys()])].map((key) => [
      key,
      { before: old!.get(key), after: now!.get(key), reported: told!.get(key) },
    ]);
  }
  if (!both('list') || schema.type === 'range') return undefined;
  const [old, now] = [before ? children(before) : [], after ? children(after) : []];
  const item = childSchema(schema, 0);
  const aligned = schema.unordered ? alignAsSets(old, now, item) : old;
  const reportedSet = new SetIndex(schema.unordered && reported ? children(reported) : [], item);
  const reportedAt = (index: number): Value | undefined => {
    if (!schema.unordered) return valueAt(reported, [index]);
    // A member that gives way to another must still be removed, unless it is gone already.
    const leaving = aligned[index];
    const stillThere = leaving && reportedSet.like(leaving);
    return stillThere ?? (now[index] && reportedSet.like(now[index]));
  };
  return Array.from({ length: Math.max(aligned.length, now.length) }, (_, index) => [
    index,
    { before: aligned[index], after: now[index], reported: reportedAt(index) },
  ]);
}

function holdsImmutable(schema: Schema, visited = new Set<Schema>()): boolean {
  if (visited.has(schema)) return false;
  visited.add(schema);
  const parts = [...(schema.fields ?? []).map((field) => field.schema), ...(schema.entry ? [schema.entry] : [])];
  return schema.immutable === true || parts.some((part) => holdsImmutable(part, visited));
}

/** The new value with some differences taken back. The last go first, so that removals shift no index. */
export function revert(after: Value | undefined, taken: readonly Difference[]): Value | undefined {
  const additions = taken.filter((difference) => difference.before === undefined).reverse();
  const others = taken.filter((difference) => difference.before !== undefined);
  return [...others, ...additions].reduce((value, { path, before }) => withValueAt(value, path, before), after);
}
