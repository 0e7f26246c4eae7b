// The parts of a filter that an index can serve: each compares one value of the candidate with one that is the same for all.

import { testedClauseOf } from '../../functions/constraints.js';
import type { Clause } from '../../model/clauses.js';
import type { Filter, NodeFilter, Predicate } from '../../syntax/definitions.js';
import { callOf, type TreeNode } from '../../syntax/tree.js';
import type { ComparisonName } from '../../values/expression.js';
import { ANY, type Schema } from '../../values/schema.js';
import { UNKNOWN, hasUnknown, type Value } from '../../values/value.js';
import type { Context, Instance, Link } from '../context.js';
import { readableDeclaration } from '../expressions/slots.js';
import type { DeclaredValues } from './declared.js';
import { constraintReader } from './filters.js';

export interface Criterion {
  /** The same for all criteria that test the same value. */
  readonly key: string;
  /** Unset if the candidate has none. Unknown if the candidate must be tested in full. */
  valueOf(candidate: Instance): { readonly value: Value | undefined; readonly schema: Schema } | undefined;
  /** `candidate` is any of them. */
  clauseFor(schema: Schema, candidate: Instance): Clause | undefined;
}

export interface Search {
  readonly asker: Instance;
  readonly values: DeclaredValues;
  readonly context: Context;
  /** The relationship that would end at a candidate, and whether it has a choice of capabilities there. */
  readonly linkTo?: (candidate: Instance) => { readonly link: Link; readonly hasChoice: boolean };
}

export function criteriaOf(filters: readonly Filter[], search: Search): Criterion[] {
  return filters.flatMap((filter) =>
    filter.kind === 'fields' ? fieldCriteria(filter, search) : predicateCriteria(filter.span, filter.self, search),
  );
}

function fieldCriteria(filter: NodeFilter, { asker, values, context }: Search): Criterion[] {
  const read = constraintReader(asker, values, context);
  return [filter, ...filter.capabilities].flatMap((part) =>
    (['property', 'attribute'] as const).flatMap((kind) =>
      (kind === 'property' ? part.properties : part.attributes).flatMap(({ name, constraints }) => {
        const slot = { name: name.text, capability: 'name' in part ? part.name.text : undefined };
        return constraints.map((clause): Criterion => ({
          key: [kind, slot.capability, slot.name].join('\0'),
          valueOf(candidate) {
            // A filter may also name a capability by its type.
            if (slot.capability !== undefined && !candidate.entity.shape.capabilities.has(slot.capability))
              return UNINDEXED;
            const schema = readableDeclaration(candidate.entity, kind, slot)?.schema;
            return schema && { value: values.slot(candidate, kind, slot), schema };
          },
          clauseFor(schema) {
            const constraint = read(clause, schema);
            return constraint && testedClauseOf(constraint);
          },
        }));
      }),
    ),
  );
}

const UNINDEXED = { value: UNKNOWN, schema: ANY };

const OPERATORS: readonly string[] = [
  'equal',
  'valid_values',
  'greater_than',
  'greater_or_equal',
  'less_than',
  'less_or_equal',
] satisfies ComparisonName[];

function predicateCriteria(node: TreeNode, self: Predicate['self'], search: Search): Criterion[] {
  const { name, args = [] } = callOf(node) ?? {};
  const operator = name?.text.replace(/^\$/, '') ?? '';
  if (operator === 'and') return args.flatMap((argument) => predicateCriteria(argument, self, search));
  if (!OPERATORS.includes(operator) || args.length !== 2) return [];
  const isOperand = (argument: TreeNode): boolean => endsOf(argument, self).every((end) => end === 'asker');
  const [subject, operand] = operator === 'equal' && isOperand(args[0]!) ? args.toReversed() : args;
  const ends = endsOf(subject!, self);
  if (ends.includes('asker') || ends.includes('other') || !isOperand(operand!)) return [];

  const evaluate = (argument: TreeNode, candidate: Instance): ReturnType<Criterion['valueOf']> => {
    const { link = candidate, hasChoice } = (self === 'relationship' ? search.linkTo?.(candidate) : undefined) ?? {};
    // The choice goes by what is bound already, so it may be another when the candidate is tested.
    if (hasChoice && ends.includes('capability')) return UNINDEXED;
    return search.values.operand(argument, link, search.asker.entity.scope) ?? UNINDEXED;
  };
  return [
    {
      key: `${self}\0${spelling(subject!)}`,
      valueOf: (candidate) => evaluate(subject!, candidate),
      clauseFor(_, candidate) {
        const value = evaluate(operand!, candidate)?.value;
        return value && !hasUnknown(value) ? { operator: operator as ComparisonName, operand: value } : undefined;
      },
    },
  ];
}

type End = 'asker' | 'candidate' | 'capability' | 'other';

const ENDS: ReadonlyMap<string, End> = new Map([
  ['SOURCE', 'asker'],
  ['TARGET', 'candidate'],
  ['CAPABILITY', 'capability'],
]);

/** What these give changes while requirements are bound. */
const CHANGING = /^\$?(RELATIONSHIP|relationship_index|available_allocation)$/;

/** What a part of a predicate depends on. */
function endsOf(node: TreeNode, self: Predicate['self']): End[] {
  if (node.kind === 'scalar') {
    if (/^\$?node_index$/.test(node.text)) return [self === 'node' ? 'candidate' : 'asker'];
    return CHANGING.test(node.text) ? ['other'] : [];
  }
  if (node.kind === 'map')
    return node.entries.flatMap(({ key, value }) => [key, value].flatMap((it) => endsOf(it, self)));
  const [first, second = ''] = node.items.map((item) => (item.kind === 'scalar' ? item.text : ''));
  const own: End[] = first !== 'SELF' ? [] : self === 'node' ? ['candidate'] : [ENDS.get(second) ?? 'other'];
  return [...own, ...node.items.flatMap((item) => endsOf(item, self))];
}

function spelling(node: TreeNode): string {
  if (node.kind === 'scalar') return `${node.core}${JSON.stringify(node.text)}`;
  if (node.kind === 'list') return `[${node.items.map(spelling).join()}]`;
  return `${node.call ? '$' : ''}{${node.entries.map(({ key, value }) => spelling(key) + spelling(value)).join()}}`;
}
