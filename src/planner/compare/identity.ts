import type { Spec } from '../../model/topology.js';
import { string, type Value } from '../../values/value.js';
import { edited, type Leaf } from './leaf.js';

/** What makes an instance the one it is. A change here always replaces. */
export function compareIdentity(before: Spec, after: Spec): Leaf[] {
  const identity = (spec: Spec): Partial<Record<(typeof ASPECTS)[number], string>> =>
    spec.kind === 'node'
      ? { type: spec.type, host: spec.host, role: spec.role }
      : { type: spec.type, requirement: spec.requirement };
  const [old, now] = [identity(before), identity(after)];
  const text = (value: string | undefined): Value | undefined => (value === undefined ? undefined : string(value));
  return ASPECTS.filter((aspect) =>
    aspect === 'type' ? !hasSameType(before, after) : old[aspect] !== now[aspect],
  ).map((aspect) => edited({ kind: 'identity', aspect }, text(old[aspect]), text(now[aspect])));
}

const ASPECTS = ['type', 'host', 'role', 'requirement'] as const;

/** A new prefix makes no new type, unless the old name still stands for another. */
function hasSameType(before: Spec, after: Spec): boolean {
  const bare = ({ type }: Spec): string => type.slice(type.indexOf(':') + 1);
  return before.type === after.type || (bare(before) === bare(after) && !after.namesakes?.includes(before.type));
}
