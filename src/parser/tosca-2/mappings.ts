import { error } from '../../diagnostics/diagnostic.js';
import { groupBy } from '../../support/group-by.js';
import type { Mapping, SubstitutionMappings } from '../../syntax/template-definitions.js';
import { at, callNode, child, type MapEntry, type Span, type TreeNode } from '../../syntax/tree.js';
import type { Name } from '../../syntax/type-definitions.js';
import {
  NONE,
  countOf,
  entriesOf,
  itemsOf,
  nameAt,
  nameOf,
  namesOf,
  reportIgnored,
  section,
  type Context,
  type Node,
} from '../nodes.js';
import { namedParts, predicateAt } from './values.js';

const NO_ASSIGNMENTS = { properties: NONE, attributes: NONE };

export function readMappings(context: Context, body: Node): SubstitutionMappings | undefined {
  const nodeType = nameAt(body, 'node_type');
  if (!nodeType) return undefined;
  return {
    nodeType,
    filter: predicateAt(context, body, 'substitution_filter', 'node'),
    properties: section(body, 'properties', (key, target) => fieldMapping(context, key, target, 'input')),
    attributes: section(body, 'attributes', (key, target) => fieldMapping(context, key, target, 'output')),
    capabilities: namedParts(context, body, 'capabilities', (name, target) => ({
      name,
      target: namesOf(target),
      ...NO_ASSIGNMENTS,
    })),
    requirements: requirementMappings(context, entriesOf(child(body, 'requirements'))),
    interfaces: namedParts(context, body, 'interfaces', (name, operations) => ({
      name,
      operations: entriesOf(operations).flatMap(({ key, value }) =>
        namesOf(value).map((workflow) => ({ name: key, workflow })),
      ),
    })),
  };
}

function refuse(context: Context, span: Span, message: string): undefined {
  context.report(at(span, error('bad-mapping', message)));
  return undefined;
}

/** The key is a name, `[CAPABILITY, capability, name]` or `[RELATIONSHIP, requirement, index, name]`. */
function fieldMapping(context: Context, key: Name, body: TreeNode, to: 'input' | 'output'): Mapping | undefined {
  const target = namesOf(body);
  if (target.length !== 1) return refuse(context, body, `In TOSCA 2.0 this must be the name of one ${to}.`);
  const path = key.structure?.kind === 'map' ? [] : namesOf(key.structure ?? key);
  const [first, second] = path;
  const mapping = { name: path.at(-1)!, target, ...NO_ASSIGNMENTS };
  if (path.length === 1) return mapping;
  if (first?.text === 'CAPABILITY' && path.length === 3)
    return { ...mapping, owner: { kind: 'capability', name: second! } };
  if (first?.text !== 'RELATIONSHIP' || path.length < 3 || path.length > 4) {
    return refuse(
      context,
      key,
      'This must be a name, [CAPABILITY, capability, name] or [RELATIONSHIP, requirement, index, name].',
    );
  }
  if (to === 'output') return void reportIgnored(context, key, "the mapping of a relationship's attribute");
  const read = callNode(key, { ...first, text: 'get_property' }, [{ ...first, text: 'SELF' }, ...path]);
  return { ...mapping, owner: { kind: 'relationship', read } };
}

/** Mappings of one name take its targets in turn: one each, or `[name, count]`. A lone one takes them all. */
function requirementMappings(context: Context, entries: readonly MapEntry[]): Mapping[] {
  const keyed = entries.flatMap(({ key, value }) => {
    const [name, count, ...more] = itemsOf(key.structure ?? key).map(nameOf);
    const size = count?.text === 'UNBOUNDED' ? Infinity : countOf(count);
    if (name && (!key.structure || (size !== undefined && more.length === 0))) return { name, size, value };
    return refuse(context, key, 'This must be a requirement, or [requirement, count or UNBOUNDED].') ?? [];
  });
  return [...groupBy(keyed, ({ name }) => name.text).values()].flatMap((turns) => {
    let to = 0;
    return turns.flatMap(({ name, size = turns.length === 1 ? Infinity : 1, value }) => {
      if (to === Infinity)
        refuse(context, name, `An earlier mapping takes all the remaining targets of '${name.text}'.`);
      const share = { from: to, to: (to += size) };
      return takersIn(value).map((target) => ({ name, target, share, ...NO_ASSIGNMENTS }));
    });
  });
}

/**
 * Each taker is `[node template, requirement]`, or the name of a `select` node. Only the resolver can tell
 * two such names from one pair.
 */
function takersIn(value: TreeNode): (readonly Name[])[] {
  const items = itemsOf(value);
  return items.length === 2 && items.every(nameOf) ? [namesOf(value)] : items.map(namesOf);
}
