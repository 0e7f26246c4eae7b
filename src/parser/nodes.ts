import type { Budget } from '../diagnostics/budget.js';
import { error, warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { Dialect, Document, FileReference, Import, Name, Occurrences } from '../syntax/definitions.js';
import { at, child, isNull, type MapEntry, type Span, type TreeNode } from '../syntax/tree.js';

// The grammar check reports what is malformed. Readers pass over it, so that the rest can still be resolved.

export type Node = TreeNode | undefined;

/** What readers know of the file that they read. */
export interface Context {
  readonly dialect: Dialect;
  readonly budget: Budget;
  report(diagnostic: Diagnostic): void;
  reference(file: Name, use: { repository?: Name; checksummed: boolean }): FileReference;
}

/** Most sections are absent, so they share one empty list. */
export const NONE: readonly never[] = [];

export function nameOf(node: Node): Name | undefined {
  return node?.kind === 'scalar' && !isNull(node) ? node : undefined;
}

export function nameAt(node: Node, key: string): Name | undefined {
  return nameOf(child(node, key));
}

/** The name in a short form, or under the key that the short form stands for. */
export function shortOr(node: Node, key: string): Name | undefined {
  return nameOf(node) ?? nameAt(node, key);
}

/** A lone value counts as a list of one. */
export function itemsOf(node: Node): readonly TreeNode[] {
  if (node === undefined || isNull(node)) return NONE;
  return node.kind === 'list' ? node.items : [node];
}

export function namesOf(node: Node): readonly Name[] {
  return itemsOf(node).flatMap((item) => nameOf(item) ?? NONE);
}

/** The entries of a map, or of a list of maps that hold one each. */
export function entriesOf(node: Node): readonly MapEntry[] {
  if (node?.kind === 'list') return node.items.flatMap((item) => (item.kind === 'map' ? item.entries : NONE));
  return node?.kind === 'map' ? node.entries : NONE;
}

/** Reads each named part of a section. */
export function section<Item>(
  parent: Node,
  key: string,
  read: (name: Name, body: TreeNode) => Item | undefined,
): readonly Item[] {
  const entries = entriesOf(child(parent, key));
  return entries.length === 0
    ? NONE
    : entries.map(({ key, value }) => read(key, value)).filter((item) => item !== undefined);
}

export function hasAnyKey(node: Node, keys: readonly string[]): boolean {
  return node?.kind === 'map' && node.entries.some(({ key }) => keys.includes(key.text));
}

export function countOf(node: Node): number | undefined {
  return node?.kind === 'scalar' && node.core === 'integer' && Number(node.text) >= 0 ? Number(node.text) : undefined;
}

/** `[min, max]`, or one number for both. */
export function readOccurrences(context: Context, parent: Node, key = 'occurrences'): Occurrences | undefined {
  const span = child(parent, key);
  const [low, high = low] = itemsOf(span);
  const [min, max] = [countOf(low), nameOf(high)?.text === 'UNBOUNDED' ? Infinity : countOf(high)];
  if (span === undefined || max === undefined) return undefined;
  if (min !== undefined && min <= max) return { min, max, span };
  if (min !== undefined || nameOf(low)?.text === 'UNBOUNDED') {
    context.report(at(span, error('bad-occurrences', `'${key}' must be [min, max], with a number up to max as min.`)));
  }
  return undefined;
}

export function reportIgnored(context: Pick<Context, 'report'>, span: Span | undefined, what: string): void {
  if (span) context.report(at(span, warning('not-supported', `Ignoring ${what}, which is not supported.`)));
}

export function keyOf(node: Node, key: string): Name | undefined {
  return entriesOf(node).find((entry) => entry.key.text === key)?.key;
}

/** How one version of TOSCA is checked and read. */
export interface Language {
  /** Reports what is malformed, and gives the tree to read. */
  check(tree: TreeNode, context: Pick<Context, 'dialect' | 'report'>): TreeNode;
  readImport(item: TreeNode, context: Pick<Context, 'report'>): ImportStatement | undefined;
  readContent(context: Context, tree: TreeNode): Pick<Document, 'types' | 'functions' | 'topology'>;
}

export interface ImportStatement extends Omit<Import, 'document'> {
  readonly kind: 'file' | 'profile';
  readonly name: Name;
  readonly repository?: Name;
}
