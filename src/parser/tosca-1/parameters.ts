import { TOSCA_1_FUNCTIONS } from '../../functions/table.js';
import type {
  Assignment,
  ConstraintClause,
  Name,
  ParameterDefinition,
  SchemaDefinition,
} from '../../syntax/definitions.js';
import { child, isNull, type TreeNode } from '../../syntax/tree.js';
import { NONE, countOf, entriesOf, hasAnyKey, itemsOf, nameAt, section, shortOr, type Node } from '../nodes.js';

// These keys tell a definition from a value, as in the grammar's `parameterOrValue`.
const DEFINITION_KEYS = ['type', 'description', 'required', 'default', 'value', 'constraints', 'entry_schema'];

/** Which field a bare value goes to. */
type Bare = 'default' | 'value';

/** Parameters that are mostly definitions: only a function call, or what is not a map, is a bare value. */
export function readParameters(parent: Node, key: string, bare: Bare): readonly ParameterDefinition[] {
  return section(parent, key, (name, body) =>
    body.kind === 'map' && !hasAnyKey(body, TOSCA_1_FUNCTIONS)
      ? readParameter(name, body)
      : bareParameter(name, body, bare),
  );
}

/** Parameters that are often values: only a map with one of a definition's keys is a definition. */
export function readRefinements(parent: Node, key: string, bare: Bare): readonly ParameterDefinition[] {
  return section(parent, key, (name, body) =>
    hasAnyKey(body, DEFINITION_KEYS) ? readParameter(name, body) : bareParameter(name, body, bare),
  );
}

export function assignedParameter(name: Name, value: TreeNode): ParameterDefinition {
  return { name, value, constraints: NONE, metadata: NONE };
}

function bareParameter(name: Name, body: TreeNode, bare: Bare): ParameterDefinition {
  return { name, constraints: NONE, metadata: NONE, [bare]: isNull(body) ? undefined : body };
}

function readParameter(name: Name, body: TreeNode): ParameterDefinition {
  const required = nameAt(body, 'required');
  return {
    name,
    type: nameAt(body, 'type'),
    ...readShape(body),
    description: nameAt(body, 'description')?.text,
    required: required?.core === 'boolean' ? required.text.toLowerCase() === 'true' : undefined,
    default: child(body, 'default'),
    value: child(body, 'value'),
    status: nameAt(body, 'status')?.text,
    metadata: readAssignments(body, 'metadata'),
  };
}

export function readShape(body: Node): Omit<SchemaDefinition, 'type'> {
  const readSchema = (schema: Node): SchemaDefinition | undefined =>
    schema && { type: shortOr(schema, 'type'), ...readShape(schema) };
  return {
    constraints: [...itemsOf(child(body, 'constraints')).flatMap(readConstraints), ...readExternalSchema(body)],
    keySchema: readSchema(child(body, 'key_schema')),
    entrySchema: readSchema(child(body, 'entry_schema')),
  };
}

/** It says what a `schema` constraint does. */
function readExternalSchema(body: Node): readonly ConstraintClause[] {
  const operand = child(body, 'external_schema');
  return operand ? [{ operator: 'schema', operand, span: operand }] : NONE;
}

const isCount = (operand: TreeNode): boolean => countOf(operand) !== undefined;
const isAnything = (): boolean => true;

const OPERAND_CHECKS: Record<ConstraintClause['operator'], (operand: TreeNode) => boolean> = {
  equal: isAnything,
  greater_than: isAnything,
  greater_or_equal: isAnything,
  less_than: isAnything,
  less_or_equal: isAnything,
  in_range: (operand) => operand.kind === 'list' && operand.items.length === 2,
  valid_values: (operand) => operand.kind === 'list',
  length: isCount,
  min_length: isCount,
  max_length: isCount,
  pattern: (operand) => operand.kind === 'scalar',
  schema: isAnything,
};

function readConstraints(clause: TreeNode): ConstraintClause[] {
  return entriesOf(clause).flatMap(({ key, value }) => {
    const operator = key.text as ConstraintClause['operator'];
    const isSound = Object.hasOwn(OPERAND_CHECKS, operator) && OPERAND_CHECKS[operator](value);
    return isSound ? [{ operator, operand: value, span: key }] : [];
  });
}

/** In filters and conditions: one clause or a list of them, where a bare value or call means `equal`. */
export function readFilterClauses(clauses: TreeNode): ConstraintClause[] {
  return itemsOf(clauses).flatMap((clause) =>
    clause.kind === 'map' && !hasAnyKey(clause, TOSCA_1_FUNCTIONS)
      ? readConstraints(clause)
      : [{ operator: 'equal', operand: clause, span: clause }],
  );
}

export function readAssignments(parent: Node, key: string): readonly Assignment[] {
  return entriesOf(child(parent, key));
}
