import { DELETE, STOP } from '../../model/lifecycle.js';
import type { OnEdit, Steering } from '../../model/topology.js';
import type { Assignment } from '../../syntax/definitions.js';
import { isTosca2, type TreeNode } from '../../syntax/tree.js';
import type { Entries } from '../../values/value.js';
import { isOpaque, type Context, type Instance, type NodeEntity, type TopologyScope } from '../context.js';
import { flagOf } from '../metadata.js';
import { findOperation, operationNames } from '../types/interfaces.js';
import { withAssignments } from '../types/shapes.js';
import { ignoredPaths } from './ignored-paths.js';
import { retriesOf } from './retries.js';
import { rolloutSteeringOf } from './rollout-keys.js';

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
  const runs = !inner && node.scope.role !== 'inventory';
  const modify = runs && !metadata.has('opera.update') ? modifyOf(node) : undefined;
  if (metadata.size === 0 && renamedFrom === undefined && !protect && !modify) return NO_STEERING;
  const [update = modify, refresh, check] = ['opera.update', 'opera.refresh', 'opera.check'].map((key) =>
    runs ? operationNamed(metadata.get(key), node, context) : undefined,
  );
  const ignored = metadata.get('opera.ignore_changes')?.value;
  const ignoreChanges = ignored ? ignoredPaths(textOf(ignored), ignored, node, context) : [];
  const retries = retriesOf(metadata, context.report);
  const onEdit = onEditIn(metadata.get('opera.on_edit'), context);
  return {
    ...(onEdit && { onEdit }),
    ...(update !== undefined && { update }),
    ...(refresh !== undefined && { refresh }),
    ...(ignoreChanges.length > 0 && { ignoreChanges }),
    ...(retries && { retries }),
    ...(check !== undefined && { check }),
    ...rolloutSteeringOf(metadata, context.report),
    ...(protect && { protect: true }),
    ...(renamedFrom !== undefined && { renamedFrom }),
  };
}

/** In TOSCA 2.0 the lifecycle has an operation for updates in place. */
function modifyOf({ interfaces }: NodeEntity): string | undefined {
  const modify = interfaces.get('Standard')?.operations.get('modify');
  return modify?.implementation?.primary && isTosca2(modify.name) ? 'Standard.modify' : undefined;
}

const ON_EDIT = ['rerun', 'change', 'record'] as const;

function onEditIn(entry: Assignment | undefined, { report }: Context): OnEdit | undefined {
  const text = textOf(entry?.value);
  const choice = ON_EDIT.find((each) => each === text);
  if (entry && text !== '' && !choice)
    report.error(
      entry.value,
      'bad-metadata',
      "'opera.on_edit' must be rerun, change or record.",
      report.suggest(text, ON_EDIT),
    );
  return choice;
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
  if (operation?.name === STOP || operation?.name === DELETE) {
    const message = `The metadata ${entry.key.text} names ${operation.name}, which would tear ${node.label} down.`;
    return void report.error(entry.value, 'bad-metadata', message);
  }
  if (operation?.shape.implementation?.primary) return operation.name;
  const message = `The metadata ${entry.key.text} names '${reference}', which ${node.label} does not implement.`;
  const hint = report.suggest(reference, operationNames(node.interfaces)) ?? 'Name an implemented Interface.operation.';
  report.error(entry.value, 'bad-metadata', message, hint);
  return undefined;
}
