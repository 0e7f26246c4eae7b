import type { Slot } from '../../model/expression.js';
import type { TreeNode } from '../../syntax/tree.js';
import type { Entity, SlotKind } from '../context.js';
import type { Declaration, Declarations } from '../types/schemas.js';

/** The attributes that the orchestrator keeps itself. */
export const BUILT_IN_ATTRIBUTES = ['tosca_id', 'tosca_name', 'state'];

export function declarationsOf(
  owner: { readonly properties: Declarations; readonly attributes: Declarations },
  kind: SlotKind,
): Declarations {
  return kind === 'property' ? owner.properties : owner.attributes;
}

export function declarationOf({ shape }: Entity, kind: SlotKind, slot: Slot): Declaration | undefined {
  const owner = slot.capability === undefined ? shape : shape.capabilities.get(slot.capability);
  return owner && declarationsOf(owner, kind).get(slot.name);
}

/** What a read of this kind finds: an attribute may also be the copy of a property. */
export function readableDeclaration(entity: Entity, kind: SlotKind, slot: Slot): Declaration | undefined {
  return declarationOf(entity, kind, slot) ?? declarationOf(entity, 'property', slot);
}

export function readableNames({ shape }: Entity, kind: SlotKind, capability?: string): string[] {
  const owner = capability === undefined ? shape : shape.capabilities.get(capability);
  return owner ? [...(kind === 'attribute' ? owner.attributes.keys() : []), ...owner.properties.keys()] : [];
}

export function assignedNode(entity: Entity, kind: SlotKind, slot: Slot): TreeNode | undefined {
  const assigned = slot.capability === undefined ? entity.assigned : entity.capabilities?.get(slot.capability);
  return assigned?.[kind].get(slot.name)?.value;
}

/** The value that the template or its type writes for a slot. */
export function writtenNode(entity: Entity, kind: SlotKind, slot: Slot): TreeNode | undefined {
  return assignedNode(entity, kind, slot) ?? declarationOf(entity, kind, slot)?.default;
}

export function slotName({ name, capability }: Slot): string {
  return capability === undefined ? name : `${capability}.${name}`;
}
