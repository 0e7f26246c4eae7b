// In a value, `$` starts a call and `$$` a plain `$`. What these readers give has its calls marked and no escapes.

import { error, warning } from '../../diagnostics/diagnostic.js';
import { at, callNode, child, type ScalarNode, type TreeNode } from '../../syntax/tree.js';
import type { Assignment, Name, Predicate } from '../../syntax/type-definitions.js';
import { NONE, itemsOf, keyOf, nameAt, section, type Context, type Node } from '../nodes.js';

const startsCall = ({ core, text, structure }: ScalarNode): boolean =>
  core === 'string' && !structure && text.startsWith('$') && !text.startsWith('$$');

const withoutFirst = (node: ScalarNode): ScalarNode => ({ ...node, text: node.text.slice(1) });

const unescaped = (node: ScalarNode): ScalarNode => (node.text.startsWith('$$') ? withoutFirst(node) : node);

export function readValue(context: Context, node: TreeNode): TreeNode {
  if (node.kind === 'scalar') return startsCall(node) ? callNode(node, withoutFirst(node), NONE) : unescaped(node);
  if (node.kind === 'list') return { ...node, items: node.items.map((item) => readValue(context, item)) };
  const call = node.entries.find(({ key }) => startsCall(key));
  if (!call) {
    const entries = node.entries.map(({ key, value }) => ({
      key: readKey(context, key),
      value: readValue(context, value),
    }));
    return { ...node, entries };
  }
  if (node.entries.length > 1) {
    const message = `The call '${call.key.text}' must be the only key of its map.`;
    context.report(at(call.key, error('bad-call', message, `For a plain key, write '$${call.key.text}'.`)));
  }
  return callNode(
    node,
    withoutFirst(call.key),
    itemsOf(call.value).map((argument) => readValue(context, argument)),
  );
}

function readKey(context: Context, key: ScalarNode): ScalarNode {
  if (!key.structure) return unescaped(key);
  const structure = readValue(context, key.structure);
  if (structure.kind === 'map' && structure.call) return { ...key, structure };
  context.report(at(key, error('grammar', 'A key must be text or a call.', "Quote text that starts with '{{'.")));
  return { ...key, structure: undefined };
}

export function valueUnder(context: Context, parent: Node, key: string): TreeNode | undefined {
  const node = child(parent, key);
  return node && readValue(context, node);
}

/** Reads each named part of a section. A name is text, and is not empty. */
export function namedParts<Item>(
  context: Context,
  parent: Node,
  key: string,
  read: (name: Name, body: TreeNode) => Item | undefined,
): readonly Item[] {
  return section(parent, key, (name, body) =>
    isSoundName(context, name, key) ? read(unescaped(name), body) : undefined,
  );
}

export function isSoundName(context: Context, name: Name, sectionKey: string): boolean {
  if (name.core === 'string' && name.text !== '' && !name.structure) return true;
  const message = `A name in '${sectionKey}' must ${name.text === '' ? 'not be empty' : 'be text'}.`;
  context.report(at(name, error('grammar', message, name.text === '' ? undefined : 'Put it in quotes.')));
  return false;
}

export function assignmentsIn(context: Context, parent: Node, key: string): readonly Assignment[] {
  return namedParts(context, parent, key, (name, value) => ({ key: name, value: readValue(context, value) }));
}

export function flagAt(parent: Node, key: string): boolean | undefined {
  const flag = nameAt(parent, key);
  return flag?.core === 'boolean' ? flag.text.toLowerCase() === 'true' : undefined;
}

/** A list of expressions holds when they all do. */
export function predicateAt(
  context: Context,
  parent: Node,
  key: string,
  self: Predicate['self'],
): Predicate | undefined {
  const [name, written] = [keyOf(parent, key), valueUnder(context, parent, key)];
  if (!name || !written || itemsOf(written).length === 0) return undefined;
  const span = written.kind === 'list' ? callNode(written, { ...name, text: 'and' }, written.items) : written;
  return { kind: 'predicate', span, self };
}

/** For a keyname that TOSCA 2.0 dropped, and that works here as it does in 1.3. */
export function reportKept(context: Context, parent: Node, key: string): void {
  const name = keyOf(parent, key);
  if (name) context.report(at(name, warning('not-standard', `TOSCA 2.0 has no '${key}'. It works as in 1.3.`)));
}
