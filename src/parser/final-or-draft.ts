// Final TOSCA 2.0 and xOpera's draft of it both say `tosca_2_0`, so a file is told by its keynames.

import { error, type Diagnostic } from '../diagnostics/diagnostic.js';
import { isTosca1Function } from '../functions/table.js';
import type { Dialect } from '../syntax/definitions.js';
import { at, child, type MapEntry, type TreeNode } from '../syntax/tree.js';
import type { Name } from '../syntax/type-definitions.js';
import { entriesOf, nameOf } from './nodes.js';
import { normativeTypes } from './tosca-1/normative.js';

const FINAL = '2.0';
const DRAFT = '2.0-draft';
const DRAFT_KEYNAMES = ['constraints', 'occurrences', 'valid_source_types', 'valid_target_types'];
const NAMED_PARTS =
  /_types$|^(?:properties|attributes|inputs|outputs|capabilities|requirements|interfaces|operations|artifacts)$/;
const UNNAMED_PARTS = ['entry_schema', 'key_schema', 'relationship'];
const TYPE_KEYNAMES = ['derived_from', 'type', 'capability', 'node', 'relationship', 'entry_schema'];

/** Unset if the file could be either. */
export function dialectByKeynames(tree: TreeNode): Dialect | undefined {
  if (child(tree, 'service_template')) return FINAL;
  if (child(tree, 'topology_template')) return DRAFT;
  const keynames = keynamesIn(tree);
  // An operation's input may be a plain map, whose keys are no keynames.
  const isClause = ({ key, value }: MapEntry): boolean =>
    key.text === 'validation' && entriesOf(value).some((entry) => entry.key.text.startsWith('$'));
  const hasUnits = entriesOf(child(tree, 'data_types')).some(({ value }) => child(value, 'units'));
  if (child(tree, 'functions') || hasUnits || keynames.some(isClause)) return FINAL;
  return keynames.some(({ key }) => DRAFT_KEYNAMES.includes(key.text)) ? DRAFT : undefined;
}

/** For an entry that could be either: whether it, with all that it imports, only makes sense as the draft. */
export function needsDraft(entry: TreeNode, all: readonly TreeNode[], seesSimpleProfile: boolean): boolean {
  if (all.some((tree) => child(tree, 'topology_template'))) return true;
  const sections = all.flatMap(entriesOf).filter(({ key }) => key.text.endsWith('_types'));
  const defined = new Set(sections.flatMap(({ value }) => entriesOf(value).map(({ key }) => key.text)));
  const simple = new Set(normativeTypes.flatMap(({ names }) => names));
  const isImplied = (name: string): boolean =>
    (simple.has(name) || /^(?:range$|scalar-unit\.)/.test(name)) &&
    !defined.has(name) &&
    (!seesSimpleProfile || /^tosca[.:]/.test(name));
  return keynamesIn(entry).some(
    ({ key, value }) =>
      isTosca1Function(key.text) ||
      (['default', 'value'].includes(key.text) && callsIn(value, isTosca1Function).length > 0) ||
      (TYPE_KEYNAMES.includes(key.text) && isImplied(nameOf(value)?.text ?? '')),
  );
}

/** The draft would pass such a call on as data, which whoever wrote it beside a final file cannot have meant. */
export function refuseFinalCalls(draft: TreeNode, report: (problem: Diagnostic) => void): void {
  for (const key of callsIn(draft, (name) => /^\$[a-z]/i.test(name))) {
    const message = `This file is in xOpera's draft of TOSCA 2.0, which has no call '${key.text}'.`;
    const hint = `Leave out the '$', or rewrite the file without topology_template, ${DRAFT_KEYNAMES.join(', ')}.`;
    report(at(key, error('bad-call', message, hint)));
  }
}

function callsIn(node: TreeNode, isCallee: (key: string) => boolean): Name[] {
  if (node.kind === 'scalar') return [];
  if (node.kind === 'list') return node.items.flatMap((item) => callsIn(item, isCallee));
  return node.entries.flatMap(({ key, value }) => {
    if (node.entries.length === 1 && isCallee(key.text)) return [key];
    return key.text === 'metadata' ? [] : callsIn(value, isCallee);
  });
}

/** The keynames of a file's types and of all their parts, without the names that an author chose. */
function keynamesIn(body: TreeNode): MapEntry[] {
  return (body.kind === 'map' ? body.entries : []).flatMap((entry) => {
    const { key, value } = entry;
    const parts = NAMED_PARTS.test(key.text)
      ? entriesOf(value).map((part) => part.value)
      : UNNAMED_PARTS.includes(key.text)
        ? [value]
        : [];
    return [entry, ...parts.flatMap(keynamesIn)];
  });
}
