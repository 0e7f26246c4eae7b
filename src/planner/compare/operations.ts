import type { Scope } from '../../functions/evaluate.js';
import { UNSET, findSlot, readKey, readsOf, type Expression } from '../../model/expression.js';
import type { FileRef } from '../../model/sources.js';
import type { Subject } from '../../model/subject.js';
import type { Field, Operation } from '../../model/topology.js';
import { fieldValue, orUnset } from '../../records/fields.js';
import { sameValue } from '../../values/meaning.js';
import { ANY } from '../../values/schema.js';
import { entry, hasUnknown, type Path } from '../../values/value.js';
import { compareFileLists, compareFiles } from './files.js';
import { edited, type Leaf } from './leaf.js';
import { differences } from './values.js';

export interface InputScopes {
  readonly before: Scope;
  readonly after: Scope;
  /** As `after`, but the instance's own properties are as they were, since those are compared on their own. */
  readonly othersAfter: Scope;
}

export function compareOperationFiles(
  name: string,
  before: Operation | undefined,
  after: Operation | undefined,
): Leaf[] {
  const subject = (part: 'primary' | 'dependencies'): Subject => ({ kind: 'implementation', operation: name, part });
  return [
    ...compareFiles(subject('primary'), before?.primary, after?.primary),
    ...(before && after
      ? compareFileLists(subject('dependencies'), dependenciesOf(before), dependenciesOf(after))
      : []),
  ];
}

const dependenciesOf = ({ dependencies, project }: Operation): FileRef[] => [...dependencies, ...(project?.uses ?? [])];

export function compareOperation(
  name: string,
  before: Operation | undefined,
  after: Operation | undefined,
  scopes: InputScopes,
): Leaf[] {
  const leaves = compareOperationFiles(name, before, after);
  if (!before || !after) return leaves;
  for (const input of new Set([...before.inputs, ...after.inputs].map((field) => field.name))) {
    const [old, now] = [before, after].map(({ inputs }) => findSlot(inputs, { name: input }));
    leaves.push(...compareInput((path) => ({ kind: 'input', operation: name, name: input, path }), old, now, scopes));
  }
  return leaves;
}

function compareInput(
  at: (path: Path) => Subject,
  old: Field | undefined,
  now: Field | undefined,
  scopes: InputScopes,
): Leaf[] {
  const expressions = [old?.expression ?? UNSET, now?.expression ?? UNSET] as const;
  const rewritten = !sameExpression(...expressions);
  if (!rewritten && expressions[1].kind === 'literal') return [];
  const before = orUnset(() => fieldValue(old, scopes.before));
  const after = orUnset(() => fieldValue(now, rewritten ? scopes.after : scopes.othersAfter));
  const found = differences(before, after, now?.schema ?? old?.schema ?? ANY, { facts: true });
  if (found.length === 0 && rewritten && expressions.flatMap(readsOf).some((read) => read.kind === 'attribute')) {
    return [edited(at([]), before, after)];
  }
  return found.map(({ path, before, after }) => ({
    subject: at(path),
    before,
    after,
    cause: !rewritten && hasUnknown(after) ? 'unknown' : 'edit',
  }));
}

/** Key order and sensitivity take no part. */
export function sameExpression(a: Expression, b: Expression): boolean {
  if (a.kind === 'call' && a.name === 'sensitive') return sameExpression(a.args[0] ?? UNSET, b);
  if (b.kind === 'call' && b.name === 'sensitive') return sameExpression(a, b.args[0] ?? UNSET);
  const sameAll = (these: readonly Expression[], those: readonly Expression[]): boolean =>
    these.length === those.length && these.every((item, index) => sameExpression(item, those[index]!));
  switch (a.kind) {
    case 'literal':
      return b.kind === 'literal' && sameValue(a.value, b.value, ANY);
    case 'list':
      return b.kind === 'list' && sameAll(a.items, b.items);
    case 'map':
      return (
        b.kind === 'map' &&
        [...a.entries, ...b.entries].every(([key]) =>
          sameExpression(entry(a.entries, key) ?? UNSET, entry(b.entries, key) ?? UNSET),
        )
      );
    case 'call':
      return b.kind === 'call' && a.name === b.name && sameAll(a.args, b.args);
    case 'property':
    case 'attribute':
      return b.kind === a.kind && readKey(a) === readKey(b);
    default:
      return a.kind === b.kind;
  }
}
