// These keys tell a definition from a value, as in the grammar's `definition`.
import { error, warning } from '../../diagnostics/diagnostic.js';
import type { EntityTemplate } from '../../syntax/template-definitions.js';
import { at, callNode, child, isNull, type TreeNode } from '../../syntax/tree.js';
import type {
  FunctionDefinition,
  Name,
  ParameterDefinition,
  SchemaDefinition,
  SignatureDefinition,
  TypeDefinition,
} from '../../syntax/type-definitions.js';
import { NONE, entriesOf, hasAnyKey, itemsOf, keyOf, nameAt, shortOr, type Context, type Node } from '../nodes.js';
import { assignmentsIn, flagAt, namedParts, readValue, valueUnder } from './values.js';

const DEFINITION_KEYS = [
  'type',
  'description',
  'metadata',
  'required',
  'default',
  'value',
  'validation',
  'key_schema',
  'entry_schema',
  'mapping',
  'status',
];

/** Definitions or refinements. `bare` is the field that a bare value in place of one goes to. */
export function readDefinitionsOf(
  context: Context,
  parent: Node,
  key: string,
  bare: 'default' | 'value',
): readonly ParameterDefinition[] {
  return namedParts(context, parent, key, (name, body) => {
    if (hasAnyKey(body, DEFINITION_KEYS)) return readDefinition(context, name, body, key);
    const isEmpty = isNull(body) || (body.kind === 'map' && body.entries.length === 0);
    return { name, constraints: NONE, metadata: NONE, [bare]: isEmpty ? undefined : readValue(context, body) };
  });
}

function readDefinition(context: Context, name: Name, body: TreeNode, sectionKey: string): ParameterDefinition {
  const [required, fallback, mapping] = [flagAt(body, 'required'), keyOf(body, 'default'), keyOf(body, 'mapping')];
  if (required === false && fallback && sectionKey === 'properties') {
    const message = `TOSCA 2.0 gives an optional property no default, but that of '${name.text}' is applied.`;
    context.report(at(fallback, warning('not-standard', message, "Leave out 'required: false'.")));
  }
  const path = itemsOf(valueUnder(context, body, 'mapping'));
  return {
    name,
    ...readSchemaOf(context, body),
    description: nameAt(body, 'description')?.text,
    required,
    default: valueUnder(context, body, 'default'),
    value:
      valueUnder(context, body, 'value') ?? (mapping && callNode(mapping, { ...mapping, text: 'get_attribute' }, path)),
    status: nameAt(body, 'status')?.text,
    metadata: entriesOf(child(body, 'metadata')),
  };
}

export function readSchemaOf(context: Context, body: TreeNode): SchemaDefinition {
  const part = (key: string): SchemaDefinition | undefined => {
    const schema = child(body, key);
    return schema && readSchemaOf(context, schema);
  };
  return {
    type: shortOr(body, 'type'),
    constraints: NONE,
    validation: valueUnder(context, body, 'validation'),
    keySchema: part('key_schema'),
    entrySchema: part('entry_schema'),
  };
}

export function readFunctions(context: Context, file: TreeNode): readonly FunctionDefinition[] {
  const readSignature = (body: TreeNode): SignatureDefinition => {
    const schemas = (key: string): SchemaDefinition[] =>
      itemsOf(child(body, key)).map((each) => readSchemaOf(context, each));
    return {
      required: schemas('arguments'),
      optional: schemas('optional_arguments'),
      variadic: flagAt(body, 'variadic') ?? false,
      result: schemas('result')[0],
    };
  };
  return namedParts(context, file, 'functions', (name, body) => {
    const signatures = child(body, 'signatures');
    if (signatures?.kind === 'list' && signatures.items.length === 0) {
      context.report(at(name, error('grammar', `The function '${name.text}' needs at least one signature.`)));
    }
    return { name, signatures: itemsOf(signatures).map(readSignature) };
  });
}

export function readFieldDefinitions(context: Context, body: Node): Pick<TypeDefinition, 'properties' | 'attributes'> {
  return {
    properties: readDefinitionsOf(context, body, 'properties', 'value'),
    attributes: readDefinitionsOf(context, body, 'attributes', 'default'),
  };
}

export function readFieldValues(context: Context, body: Node): Pick<EntityTemplate, 'properties' | 'attributes'> {
  return {
    properties: assignmentsIn(context, body, 'properties'),
    attributes: assignmentsIn(context, body, 'attributes'),
  };
}
