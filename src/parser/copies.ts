import { OperaError, error } from '../diagnostics/diagnostic.js';
import { LIMITS } from '../diagnostics/limits.js';
import { suggest } from '../diagnostics/suggest.js';
import { memoizeDeep } from '../graph/memo.js';
import type { Name } from '../model/definitions.js';
import { at, child, type TreeNode } from '../model/tree.js';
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
  let copied = 0;
  const complete: (name: string) => Node = memoizeDeep(String, originalOf, (name) => {
    const body = bodies.get(name)!;
    const copy = nameAt(body, 'copy');
    if (!copy) return body;
    const original = bodies.has(copy.text) ? complete(copy.text) : undefined;
    if (original) {
      copied += sizeOf(original);
      if (copied > LIMITS.expandedValues) {
        const message = `Copies add more than the limit of ${LIMITS.expandedValues} values.`;
        throw new OperaError([at(copy, error('too-many-values', message))]);
      }
      return overlay(original, body, 1);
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

function sizeOf(node: TreeNode): number {
  if (node.kind === 'scalar') return 1;
  const parts = node.kind === 'list' ? node.items : node.entries.map(({ value }) => value);
  return parts.reduce((size, part) => size + sizeOf(part), 1);
}

/** A copy keeps the original's sections, and within a section the names that it does not give itself. */
function overlay(original: Node, own: TreeNode, depth: number): TreeNode {
  if (original?.kind !== 'map' || own.kind !== 'map' || depth < 0) return own;
  const entries = new Map(original.entries.map((entry) => [entry.key.text, entry]));
  for (const { key, value } of own.entries) {
    entries.set(key.text, { key, value: overlay(entries.get(key.text)?.value, value, depth - 1) });
  }
  return { ...own, entries: [...entries.values()] };
}
