import { isTosca2 } from '../../syntax/tree.js';
import type { Context, Instance, NodeEntity, TopologyScope } from '../context.js';
import { isA } from '../types/hierarchy.js';
import { DeclaredValues } from './declared.js';
import { mappingsTo, sharedChoices } from './ends.js';
import { checkFilter, filterTest } from './filters.js';
import type { Matcher } from './matcher.js';
import { canBeSubstituted } from './substitution.js';
import { hasDirective } from './topology-scopes.js';

// Nodes with the directive `select` stand for other instances.

/** A TOSCA 2.0 node that may be selected or substituted takes the first of the two that can be done. */
export function settleDirectives(scope: TopologyScope, context: Context): void {
  const isOpen = (node: NodeEntity): boolean =>
    isTosca2(node.name) && node.selects && hasDirective(node.template, 'substitute');
  for (const node of [...scope.nodes.values()].filter(isOpen)) {
    const values = new DeclaredValues(context);
    const candidates = [...scope.nodes.values(), ...(context.inventory?.nodes.values() ?? [])]
      .filter(({ selects, type }) => !selects && node.type && isA(type, node.type))
      .flatMap(({ instances }) => instances);
    context.instances.set(node.first.id, node.first);
    const { nodeFilter } = node.template;
    const test = filterTest(node.first, values, context, 'verdict');
    const passes = (candidate: Instance): boolean => !nodeFilter || !test(nodeFilter, candidate);
    const selectsFirst =
      node.template.directives.find(({ text }) => text === 'select' || text === 'substitute')!.text === 'select';
    node.selects = (selectsFirst && candidates.some(passes)) || !canBeSubstituted(node.first, values, context);
    if (node.selects) context.instances.delete(node.first.id);
    else node.instances = [node.first];
  }
}

export function select(node: NodeEntity, matcher: Matcher, context: Context): void {
  const { scope } = node;
  const mappings = mappingsTo(node);
  checkFilter(node.template.nodeFilter, scope, context);
  const given = mappings.flatMap((mapping) => (scope.outer ? sharedChoices(scope.outer, mapping) : []));
  node.instances = mappings.length > 0 ? [...new Set(given.map(({ target }) => target))] : matcher.selectedBy(node);
  if (node.instances.length > 0 || !node.type || mappings.length > 0) return;
  context.report.warn(
    node.name,
    'nothing-selected',
    `${node.label} selects no node.`,
    'Give existing nodes with --inventory.',
  );
}
