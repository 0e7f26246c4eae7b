import { error } from '../../diagnostics/diagnostic.js';
import { at, child } from '../../syntax/tree.js';
import type { RelationshipUse, Requirement } from '../../syntax/type-definitions.js';
import { NONE, itemsOf, nameAt, nameOf, namesOf, readOccurrences, shortOr, type Context, type Node } from '../nodes.js';
import type { Owner } from '../tosca-1/interfaces.js';
import { interfacesIn } from './interfaces.js';
import { readFieldDefinitions, readFieldValues } from './parameters.js';
import { assignmentsIn, flagAt, namedParts, predicateAt, readValue, valueUnder } from './values.js';

export function readRequirementDefinitions(context: Context, parent: Node): readonly Requirement[] {
  return namedParts(context, parent, 'requirements', (name, body) => ({
    name,
    capability: shortOr(body, 'capability'),
    node: nameAt(body, 'node'),
    relationship: relationshipIn(context, body, 'type'),
    nodeFilter: predicateAt(context, body, 'node_filter', 'relationship'),
    occurrences: readOccurrences(context, body, 'count_range'),
  }));
}

export function readRequirementAssignments(context: Context, parent: Node): readonly Requirement[] {
  return namedParts(context, parent, 'requirements', (name, body) => {
    const target = body.kind === 'map' ? child(body, 'node') : body;
    const [node, index, ...more] = itemsOf(target);
    if (target?.kind === 'list' && (!nameOf(node) || !index || more.length > 0)) {
      context.report(at(target, error('grammar', 'A list in place of a node must be [node template, index].')));
    }
    const places = namesOf(child(body, 'directives')).map(({ text }) => text);
    return {
      name,
      capability: nameAt(body, 'capability'),
      node: nameOf(node),
      relationship: relationshipIn(context, body, 'template'),
      nodeFilter: predicateAt(context, body, 'node_filter', 'relationship'),
      demand: {
        count: valueUnder(context, body, 'count'),
        index: index && readValue(context, index),
        optional: flagAt(body, 'optional') ?? false,
        allocation: assignmentsIn(context, body, 'allocation'),
        places: places.length > 0 ? places : ['internal', 'external'],
      },
    };
  });
}

function relationshipIn(context: Context, requirement: Node, owner: Owner): RelationshipUse | undefined {
  const body = child(requirement, 'relationship');
  if (!body) return undefined;
  const common = { type: shortOr(body, 'type'), interfaces: interfacesIn(context, body, owner) };
  if (owner === 'template') return { ...common, ...readFieldValues(context, body) };
  return { ...common, properties: NONE, attributes: NONE, refines: readFieldDefinitions(context, body) };
}
