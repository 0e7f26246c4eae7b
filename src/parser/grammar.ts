import type { ErrorObject } from 'ajv';
import { error, type Diagnostic } from '../diagnostics/diagnostic.js';
import { closest, didYouMean } from '../diagnostics/suggest.js';
import { at, type MapEntry, type MapNode, type ScalarNode, type TreeNode } from '../syntax/tree.js';
import { describeViolation, type Place } from './grammar-messages.js';

/** Misspellings inside misspellings take a round each. After these, keys are only removed, so the check ends. */
const RENAMING_ROUNDS = 4;

export interface Grammar {
  /** A compiled JSON Schema. */
  readonly validate: { (document: unknown): boolean; errors?: ErrorObject[] | null };
  /**
   * What becomes of another version's key, which it reports if need be. Unset for a key that is simply unknown.
   * `isOpen` tells whether a key is allowed in that place, and not yet there.
   */
  respell(key: ScalarNode, isOpen: (key: string) => boolean): { readonly key: string } | 'dropped' | undefined;
}

type Report = (diagnostic: Diagnostic) => void;

/** The new spelling of some keys, by the map that holds them. A key without one is removed. */
type Repairs = Map<TreeNode, Map<ScalarNode, string | undefined>>;

/**
 * Reports every breach of the grammar, and returns the tree in that grammar's spelling. A misspelt key is read as
 * the key that was meant, so that one mistake gives one message and whatever is under it is checked too.
 */
export function checkGrammar(written: TreeNode, grammar: Grammar, report: Report): TreeNode {
  const { validate } = grammar;
  let tree = written;
  for (let round = 1; !validate(plain(tree)); round++) {
    const find = placeFinder(tree);
    const repairs: Repairs = new Map();
    const others: Diagnostic[] = [];
    for (const violation of validate.errors ?? []) {
      if (violation.keyword === 'if') continue;
      if (violation.keyword !== 'additionalProperties') {
        others.push(describeViolation(violation, find(pathOf(violation))));
        continue;
      }
      const parent = find(pathOf(violation));
      const key = find([...pathOf(violation), String(violation.params.additionalProperty)]).key!;
      const ofMap = repairs.get(parent.node) ?? new Map<ScalarNode, string | undefined>();
      repairs.set(parent.node, ofMap);
      if (ofMap.has(key)) continue;
      const known = Object.keys(violation.parentSchema?.properties as object);
      const isFree = (name: string): boolean => find([...pathOf(violation), name]).node === parent.node;
      const meant = repairKey(key, known, isFree, parent, grammar, report);
      ofMap.set(key, round <= RENAMING_ROUNDS ? meant : undefined);
    }
    validate.errors = null;
    if (repairs.size === 0) {
      others.forEach(report);
      break;
    }
    tree = repaired(tree, repairs);
  }
  return tree;
}

function repairKey(
  key: ScalarNode,
  known: string[],
  isFree: (key: string) => boolean,
  parent: Place,
  grammar: Grammar,
  report: Report,
): string | undefined {
  const respelt = grammar.respell(key, (name) => known.includes(name) && isFree(name));
  if (respelt) return respelt === 'dropped' ? undefined : respelt.key;
  const meant = closest(key.text, known);
  const misplaced = known.includes('operations') ? "An operation belongs under 'operations'. " : '';
  const hint = meant ? didYouMean(meant) : `${misplaced}The keys here are ${known.join(', ')}.`;
  report(at(key, error('unknown-key', `Unknown key '${key.text}' in ${parent.label}.`, hint)));
  return meant && isFree(meant) ? meant : undefined;
}

export function pathOf({ instancePath }: ErrorObject): string[] {
  const [, ...steps] = instancePath.split('/');
  return steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** Follows a path as far as it goes. Maps are indexed, as thousands of errors may lie in one. */
export function placeFinder(tree: TreeNode): (path: readonly string[]) => Place {
  const indexes = new Map<MapNode, Map<string, MapEntry>>();
  const step = (place: Place, name: string): Place => {
    const { node, label } = place;
    if (node.kind === 'list') return { node: node.items[Number(name)] ?? node, label: `an item of ${label}` };
    if (node.kind === 'scalar') return place;
    if (!indexes.has(node)) indexes.set(node, new Map(node.entries.map((entry) => [entry.key.text, entry])));
    const entry = indexes.get(node)!.get(name);
    return entry ? { node: entry.value, key: entry.key, label: `'${name}'` } : place;
  };
  return (path) => path.reduce(step, { node: tree, label: 'the file' });
}

function repaired(node: TreeNode, repairs: Repairs): TreeNode {
  if (node.kind === 'scalar') return node;
  if (node.kind === 'list') return { ...node, items: node.items.map((item) => repaired(item, repairs)) };
  const ofMap = repairs.get(node);
  const entries = new Map<string, MapEntry>();
  for (const { key, value } of node.entries) {
    const text = ofMap?.has(key) ? ofMap.get(key) : key.text;
    if (text === undefined) continue;
    entries.set(text, { key: text === key.text ? key : { ...key, text }, value: repaired(value, repairs) });
  }
  return { ...node, entries: [...entries.values()] };
}

/** The data that ajv checks. Only shapes matter, so numbers may be rounded. */
export function plain(node: TreeNode): unknown {
  if (node.kind === 'list') return node.items.map(plain);
  if (node.kind === 'map') return Object.fromEntries(node.entries.map(({ key, value }) => [key.text, plain(value)]));
  switch (node.core) {
    case 'string':
      return node.text;
    case 'integer':
      return Math.sign(Number(node.text));
    case 'float':
      return 0.5;
    case 'boolean':
      return true;
    case 'null':
      return null;
  }
}
