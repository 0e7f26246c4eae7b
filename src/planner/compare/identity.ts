import { CREATE, DELETE, operationOf } from '../../model/lifecycle.js';
import type { Operation, Spec } from '../../model/topology.js';
import { sameValue } from '../../values/meaning.js';
import { ANY } from '../../values/schema.js';
import { NULL, map, string, type Value } from '../../values/value.js';
import { asDeclared } from './declared.js';
import { edited, type Leaf } from './leaf.js';
import { compareOperationFiles } from './operations.js';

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

/** A new prefix makes no new type, unless the old name still stands for another, or it is built or deleted otherwise. */
function hasSameType(before: Spec, after: Spec): boolean {
  if (before.type === after.type) return true;
  if (bareType(before) !== bareType(after) || after.namesakes?.includes(before.type)) return false;
  return [CREATE, DELETE].every((name) => {
    const [old, now] = [operationOf(before, name), operationOf(after, name)];
    return compareOperationFiles(name, old, now).length === 0 && sameValue(inputsOf(old), inputsOf(now), ANY);
  });
}

export const bareType = ({ type }: Spec): string => type.slice(type.lastIndexOf(':') + 1);

function inputsOf(operation: Operation | undefined): Value {
  return map((operation?.inputs ?? []).map(({ name, expression }) => [name, asDeclared(expression) ?? NULL]));
}
