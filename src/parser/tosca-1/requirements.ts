import type { NodeFilter, PropertyFilter, RelationshipUse, Requirement } from '../../syntax/definitions.js';
import { child, isNull } from '../../syntax/tree.js';
import { nameAt, readOccurrences, section, shortOr, type Context, type Node } from '../nodes.js';
import { readInterfaces, type Owner } from './interfaces.js';
import { readAssignments, readFilterClauses } from './parameters.js';

export function readRequirements(context: Context, parent: Node, owner: Owner): readonly Requirement[] {
  return section(parent, 'requirements', (name, body) => ({
    name,
    capability: (owner === 'type' ? shortOr : nameAt)(body, 'capability'),
    node: (owner === 'template' ? shortOr : nameAt)(body, 'node'),
    relationship: readRelationship(context, child(body, 'relationship'), owner),
    nodeFilter: readNodeFilter(child(body, 'node_filter')),
    // Misplaced occurrences are reported by the grammar check. Honouring them avoids a second error.
    occurrences: readOccurrences(context, body) ?? readOccurrences(context, child(body, 'relationship')),
  }));
}

function readRelationship(context: Context, body: Node, owner: Owner): RelationshipUse | undefined {
  if (body === undefined || isNull(body)) return undefined;
  return {
    type: shortOr(body, 'type'),
    properties: readAssignments(body, 'properties'),
    attributes: readAssignments(body, 'attributes'),
    interfaces: readInterfaces(context, body, owner),
  };
}

export function readNodeFilter(body: Node): NodeFilter | undefined {
  if (body?.kind !== 'map') return undefined;
  return {
    kind: 'fields',
    span: body,
    ...readFieldFilters(body),
    capabilities: section(body, 'capabilities', (name, filters) => ({ name, ...readFieldFilters(filters) })),
  };
}

function readFieldFilters(body: Node): Pick<NodeFilter, 'properties' | 'attributes'> {
  const read = (key: string): readonly PropertyFilter[] =>
    section(body, key, (name, clauses) => ({ name, constraints: readFilterClauses(clauses) }));
  return { properties: read('properties'), attributes: read('attributes') };
}
