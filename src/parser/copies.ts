import type { Extent } from '../diagnostics/budget.js';
import { OperaError, error } from '../diagnostics/diagnostic.js';
import { suggest } from '../diagnostics/suggest.js';
import { memoizeDeep } from '../graph/memo.js';
import type { Name } from '../syntax/definitions.js';
import { at, child, type MapEntry, type MapNode, type TreeNode } from '../syntax/tree.js';
import { entriesOf, nameAt, section, type Context, type Node } from './nodes.js';

/** Reads a section of templates, each with its `copy` applied. */
export function readCopyable<Item>(
  context: Context,
  topology: Node,
  key: string,
  read: (context: Context, name: Name, body: TreeNode) => Item,
): readonly Item[] {
  const bodies = new Map(entriesOf(child(topology, key)).map((entry) => [entry.key.text, entry.value]));
  const originalOf = (name: string): string[] => {
    const original = nameAt(bodies.get(name), 'copy')?.text;
    return original !== undefined && bodies.has(original) ? [original] : [];
  };
  const complete: (name: string) => Node = memoizeDeep(String, originalOf, (name) => {
    const body = bodies.get(name)!;
    const copy = nameAt(body, 'copy');
    if (!copy) return body;
    const original = bodies.has(copy.text) ? complete(copy.text) : undefined;
    if (original) {
      const { budget } = context;
      if (!budget.spend(extentOf(original)))
        throw new OperaError([at(copy, error('too-many-values', budget.refusalFor('this copy')))]);
      return overlay(original, body, Infinity);
    }
    const problem = bodies.has(copy.text)
      ? error('bad-copy', `'${name}' copies '${copy.text}', which leads back to it.`)
      : error('bad-copy', `There is no template '${copy.text}' to copy.`, suggest(copy.text, bodies.keys()));
    context.report(at(copy, problem));
    return body;
  });
  return section(topology, key, (name, body) =>
    read(context, name, (child(body, 'copy') && complete(name.text)) ?? body),
  );
}

function extentOf(node: TreeNode, sum = { values: 0, characters: 0 }): Extent {
  sum.values++;
  if (node.kind === 'scalar') sum.characters += node.text.length;
  else
    for (const part of node.kind === 'list' ? node.items : node.entries.map(({ value }) => value)) extentOf(part, sum);
  return sum;
}

/** How many levels below these keys are merged. A value is replaced whole, and so is a filter or an artifact. */
const MERGED_LEVELS = new Map([
  ...['properties', 'attributes', 'metadata', 'inputs', 'outputs', 'artifacts'].map((key) => [key, 1] as const),
  ...['count', 'instance_count', 'node_filter', 'implementation'].map((key) => [key, 0] as const),
]);

/** A copy keeps whatever it does not give itself, also inside a capability, an interface or an operation. */
function overlay(original: Node, own: TreeNode, levels: number): TreeNode {
  if (original?.kind !== 'map' || own.kind !== 'map' || levels === 0) return own;
  const entries = new Map(mergeable(original, levels).map((entry) => [entry.key.text, entry]));
  for (const { key, value } of mergeable(own, levels)) {
    const below = Math.min(levels - 1, MERGED_LEVELS.get(key.text) ?? Infinity);
    entries.set(key.text, { key, value: overlay(entries.get(key.text)?.value, value, below) });
  }
  return { ...own, entries: [...entries.values()] };
}

/** An interface means the same with or without the key `operations`, and a copy may differ from its original in that. */
function mergeable({ entries }: MapNode, levels: number): readonly MapEntry[] {
  if (levels !== Infinity) return entries;
  return entries.flatMap((entry) => (entry.key.text === 'operations' ? entriesOf(entry.value) : entry));
}
