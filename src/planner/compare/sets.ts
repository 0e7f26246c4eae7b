import { cached } from '../../support/cached.js';
import { groupBy } from '../../support/group-by.js';
import { meaningOf, sameValue } from '../../values/meaning.js';
import { childSchema, type Schema } from '../../values/schema.js';
import { hasStandIn } from '../../values/stand-in.js';
import { isEmpty, valueAt, type Value } from '../../values/value.js';

// Lists that are marked `unordered` are compared as sets, in time linear in their size.

/** Whether a reported value bears out a declared one. It may hold more, such as fields that a provider filled in. */
export function covers(reported: Value | undefined, declared: Value | undefined, schema: Schema): boolean {
  if (reported?.kind !== 'map' || declared?.kind !== 'map') return sameValue(reported, declared, schema);
  return declared.entries.every(
    ([key, part]) =>
      isEmpty(part) || part.defaulted || covers(valueAt(reported, [key]), part, childSchema(schema, key)),
  );
}

/** Finds the members of a set that cover a value, by the rarest of that value's leaves. */
export class SetIndex {
  private readonly byLeaf = new Map<string, Value[]>();
  /** A stand-in equals values that are spelt otherwise, so it cannot be looked up. */
  private readonly hasStandIns: boolean;

  constructor(
    private readonly members: readonly Value[],
    private readonly schema: Schema,
  ) {
    this.hasStandIns = members.some(hasStandIn);
    for (const member of members)
      for (const leaf of leavesOf(member, schema, 'all')) cached(this.byLeaf, leaf, () => []).push(member);
  }

  like(declared: Value): Value | undefined {
    return this.candidates(declared).find((member) => covers(member, declared, this.schema));
  }

  allLike(declared: Value): Value[] {
    return this.candidates(declared).filter((member) => covers(member, declared, this.schema));
  }

  equalTo(value: Value): Value | undefined {
    return this.candidates(value).find((member) => sameValue(member, value, this.schema));
  }

  private candidates(declared: Value): readonly Value[] {
    const leaves = this.hasStandIns || hasStandIn(declared) ? [] : leavesOf(declared, this.schema, 'assigned');
    return leaves
      .map((leaf) => this.byLeaf.get(leaf) ?? [])
      .reduce<readonly Value[]>((fewest, each) => (each.length < fewest.length ? each : fewest), this.members);
  }
}

/** Each part that is no map, as its path and its meaning. */
function leavesOf(value: Value, schema: Schema, which: 'all' | 'assigned', path = ''): string[] {
  if (isEmpty(value)) return [];
  if (value.kind !== 'map') return [`${path}\0${meaningOf(value, schema)}`];
  return value.entries.flatMap(([key, part]) =>
    which === 'assigned' && part.defaulted ? [] : leavesOf(part, childSchema(schema, key), which, `${path}/${key}`),
  );
}

/** Puts each old item beside the new item that equals it or else only adds or drops fields, and the others beside those left. */
export function alignAsSets(old: readonly Value[], now: readonly Value[], schema: Schema): (Value | undefined)[] {
  const [inOld, inNow] = [new SetIndex(old, schema), new SetIndex(now, schema)];
  const gone = new Set(old.filter((item) => !inNow.equalTo(item)));
  const inGone = new SetIndex([...gone], schema);
  const covered = groupBy(
    [...gone].flatMap((other) => inNow.allLike(other).map((item) => ({ item, other }))),
    ({ item }) => item,
  );
  const takeLike = (item: Value): Value | undefined =>
    [...inGone.allLike(item), ...(covered.get(item) ?? []).map(({ other }) => other)].find((other) =>
      gone.delete(other),
    );
  const paired = now.map((item) => inOld.equalTo(item) ?? takeLike(item));
  const rest = [...gone].reverse();
  return [...paired.map((item) => item ?? rest.pop()), ...rest.reverse()];
}
