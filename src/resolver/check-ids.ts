import { findClashes } from '../model/instance-id.js';
import type { Context, Instance, InstanceOrLink, Link } from './context.js';

export function checkNodeIds(instances: readonly Instance[], { types }: Context): void {
  for (const [instance, earlier] of findClashes(instances)) {
    types.hierarchy.names.reportDuplicate('node template', instance.entity.name, earlier.entity.name);
  }
}

/** Nodes and relationships are recorded under their ids, so one would overwrite the other. */
export function checkRelationshipIds(links: readonly Link[], nodes: readonly Instance[], { report }: Context): void {
  for (const [later, earlier] of findClashes<InstanceOrLink>([...links, ...nodes])) {
    if (earlier.kind === 'node') continue;
    const span = later.kind === 'node' ? later.entity.name : later.choice.use.span;
    const message = `${labelOf(later)} and ${labelOf(earlier)} would both have the id '${later.id}'.`;
    report.error(span, 'duplicate-name', message, "Rename the node template that has '--' in its name.");
  }
}

function labelOf(owner: InstanceOrLink): string {
  if (owner.kind === 'node') return `the node ${owner.entity.label}`;
  return `the relationship from ${owner.source.entity.label} to ${owner.target.entity.label}`;
}
