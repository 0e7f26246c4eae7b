import type { Steering } from '../../model/topology.js';
import type { Assignment } from '../../syntax/definitions.js';
import type { TreeNode } from '../../syntax/tree.js';
import { childSchema, type Schema } from '../../values/schema.js';
import type { Entries, Path } from '../../values/value.js';
import { isOpaque, type Context, type Instance, type NodeEntity, type TopologyScope } from '../context.js';
import { flagOf } from '../metadata.js';
import { findOperation, operationNames } from '../types/interfaces.js';
import { isCollection } from '../types/primitives.js';
import { withAssignments } from '../types/shapes.js';
import { retriesOf } from './retries.js';

const NO_STEERING: Steering = {};

function metadataOf(node: NodeEntity): ReadonlyMap<string, Assignment> {
  return withAssignments(node.shape.metadata, node.template.metadata);
}

function textOf(node: TreeNode | undefined): string {
  if (node?.kind === 'list') return node.items.map(textOf).join(', ');
  return node?.kind === 'scalar' && node.core !== 'null' ? node.text : '';
}

export function metadataTexts(node: NodeEntity): Entries<string> {
  return [...metadataOf(node)].map(([key, { value }]) => [key, textOf(value)]);
}

/** The new name of each template that `opera.renamed_from` names. */
export function renamesOf(scope: TopologyScope, { report }: Context): Map<string, string> {
  const renames = new Map<string, string>();
  for (const [name, node] of scope.nodes) {
    const value = metadataOf(node).get('opera.renamed_from')?.value;
    const former = textOf(value);
    if (former === '') continue;
    const rival = renames.get(former);
    const claim = `${node.label} has opera.renamed_from '${former}'`;
    if (scope.nodes.has(former)) report.error(value, 'bad-metadata', `${claim}, but that node template still exists.`);
    else if (rival !== undefined) report.error(value, 'bad-metadata', `${claim}, and so has '${rival}'.`);
    else renames.set(former, name);
  }
  return renames;
}

export function steeringOf({ entity: node, renamedFrom, inner }: Instance, context: Context): Steering {
  const metadata = metadataOf(node);
  const protect = isProtected(node, context);
  if (metadata.size === 0 && renamedFrom === undefined && !protect) return NO_STEERING;
  const runs = !inner && node.scope.role !== 'inventory';
  const [update, refresh] = ['opera.update', 'opera.refresh'].map((key) =>
    runs ? operationNamed(metadata.get(key), node, context) : undefined,
  );
  const ignored = metadata.get('opera.ignore_changes')?.value;
  const texts = textOf(ignored)
    .split(',')
    .map((text) => text.trim())
    .filter((text) => text !== '');
  const retries = retriesOf(metadata, context.report);
  return {
    ...(update !== undefined && { update }),
    ...(refresh !== undefined && { refresh }),
    ...(texts.length > 0 && { ignoreChanges: texts.map((text) => propertyPath(text, ignored!, node, context)) }),
    ...(retries && { retries }),
    ...(protect && { protect: true }),
    ...(renamedFrom !== undefined && { renamedFrom }),
  };
}

/** A substituted node is nothing but the nodes inside it, so its mark covers them. */
function isProtected(node: NodeEntity, context: Context): boolean {
  const mark = metadataOf(node).get('opera.protect');
  const { outer } = node.scope;
  return (mark && flagOf(mark, context.report)) || (outer !== undefined && isProtected(outer.entity, context));
}

/** An empty value switches off what a type has set. */
function operationNamed(entry: Assignment | undefined, node: NodeEntity, { report }: Context): string | undefined {
  const reference = textOf(entry?.value);
  if (!entry || reference === '' || isOpaque(node)) return undefined;
  const operation = findOperation(node.interfaces, reference);
  if (operation?.shape.implementation?.primary) return operation.name;
  const message = `The metadata ${entry.key.text} names '${reference}', which ${node.label} does not implement.`;
  const hint = report.suggest(reference, operationNames(node.interfaces)) ?? 'Name an implemented Interface.operation.';
  report.error(entry.value, 'bad-metadata', message, hint);
  return undefined;
}

/** `a.b[0].c`. A property's own name may hold dots. */
function propertyPath(text: string, span: TreeNode, node: NodeEntity, { report }: Context): Path {
  const { properties } = node.shape;
  const starts = [...properties.keys()].filter(
    (name) => text === name || text.startsWith(`${name}.`) || text.startsWith(`${name}[`),
  );
  const name = starts.sort((a, b) => b.length - a.length)[0];
  const refuse = (wrong: string, candidates: Iterable<string>): Path => {
    const message = `The metadata opera.ignore_changes names '${text}', which is no property of ${node.label}.`;
    if (!isOpaque(node)) report.error(span, 'bad-metadata', message, report.suggest(wrong, candidates));
    return [text];
  };
  if (name === undefined) return refuse(text.split(/[.[]/)[0]!, properties.keys());
  const path: (string | number)[] = [name];
  let schema: Schema = properties.get(name)!.schema;
  for (const step of text.slice(name.length).match(/[^.[\]]+/g) ?? []) {
    const fields = schema.fields?.map((field) => field.name) ?? [];
    const isList = schema.type === 'list' || schema.type === 'range';
    const exists = isList
      ? /^\d+$/.test(step)
      : fields.length > 0
        ? fields.includes(step)
        : isCollection(schema) || schema.type === 'any';
    if (!exists) return refuse(step, fields);
    path.push(isList ? Number(step) : step);
    schema = childSchema(schema, step);
  }
  return path;
}
