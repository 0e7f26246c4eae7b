import { readsOf, type Expression, type Slot } from '../../model/expression.js';
import type { Field } from '../../model/topology.js';
import { cached } from '../../support/cached.js';
import type { Mapping } from '../../syntax/definitions.js';
import { child } from '../../syntax/tree.js';
import {
  siteOf,
  type Context,
  type Instance,
  type InstanceOrLink,
  type Site,
  type SlotKind,
  type TopologyScope,
} from '../context.js';
import { bindSlot, typingAt } from '../expressions/bind.js';
import { readSlot } from '../expressions/reads.js';
import {
  BUILT_IN_ATTRIBUTES,
  assignedNode,
  declarationOf,
  declarationsOf,
  slotName,
  writtenNode,
} from '../expressions/slots.js';
import { oneOrList } from '../expressions/subjects.js';
import { fit } from '../expressions/typing.js';
import type { Declaration } from '../types/schemas.js';
import { bindOutput } from './outputs.js';

const COUNTS = ['min_instances', 'max_instances', 'default_instances'];

/** Every property or every attribute of an instance: its own, then its capabilities'. */
export function fieldsOf(instanceOrLink: InstanceOrLink, kind: SlotKind, context: Context): Field[] {
  const { shape } = instanceOrLink.entity;
  const site = siteOf(instanceOrLink, context);
  const fields: Field[] = [];
  for (const [name, declaration] of declarationsOf(shape, kind)) {
    if (kind === 'attribute' && BUILT_IN_ATTRIBUTES.includes(name)) continue;
    fields.push(fieldOf(instanceOrLink, kind, { name }, declaration, site));
  }
  for (const [capability, owner] of shape.capabilities) {
    for (const [name, declaration] of declarationsOf(owner, kind)) {
      fields.push(fieldOf(instanceOrLink, kind, { name, capability }, declaration, site));
    }
  }
  return fields;
}

function fieldOf(
  instanceOrLink: InstanceOrLink,
  kind: SlotKind,
  slot: Slot,
  declaration: Declaration,
  site: Site,
): Field {
  const { entity } = instanceOrLink;
  const { schema } = declaration;
  const mapped = instanceOrLink.kind === 'node' ? mappedValue(instanceOrLink, kind, slot, site) : undefined;
  const expression = mapped
    ? fit(
        mapped,
        schema,
        { label: `the ${kind} '${slotName(slot)}' of ${entity.label}`, span: entity.name },
        typingAt(site),
      )
    : bindSlot(entity, kind, slot, site);
  if (kind === 'property' && declaration.required && expression.kind === 'unset' && !schema.computed) {
    const input = child(writtenNode(entity, kind, slot), 'get_input');
    const message = `The required property '${slotName(slot)}' of ${entity.label} reads an input that has no such value.`;
    if (input) site.context.report.errorUnlessLenient(input, 'missing-property', message);
  }
  const assigned = assignedNode(entity, kind, slot) !== undefined || (kind === 'property' && mapped !== undefined);
  const last = cached(site.context.shared.lastFields, declaration, () => new Map());
  const known = last.get(slot.capability);
  if (known?.expression === expression && (known.assigned ?? false) === assigned) return known;
  const immutable = kind === 'property' && takesImmutable(expression, instanceOrLink, site.context);
  const counts =
    COUNTS.includes(slot.name) && entity.shape.capabilities.get(slot.capability ?? '')?.type?.role === 'scaling';
  const field = Object.assign(
    { expression, schema: immutable ? { ...schema, immutable } : schema },
    slot,
    counts && { counts },
    assigned && { assigned },
  );
  if (!known || !assigned) last.set(slot.capability, field);
  return field;
}

/** A substituted node is nothing but the nodes inside it, so what they take from its immutable properties is immutable. */
function takesImmutable(expression: Expression, { entity }: InstanceOrLink, context: Context): boolean {
  const { outer } = entity.scope;
  if (!outer) return false;
  return readsOf(expression).some(({ kind, instance, ...slot }) => {
    const declaration = instance === outer.id && declarationOf(outer.entity, kind, slot);
    return declaration && fieldOf(outer, kind, slot, declaration, siteOf(outer, context)).schema.immutable;
  });
}

/** What a substitution gives a slot: an outer property's value inwards, or an inner attribute's outwards. */
function mappedValue({ entity, inner }: Instance, kind: SlotKind, slot: Slot, site: Site): Expression | undefined {
  if (kind === 'property') return entity.fed?.get(slotName(slot));
  if (!inner?.mappings) return undefined;
  const { attributes, capabilities } = inner.mappings;
  const outputNamed = (wanted: string | undefined): Expression | undefined => {
    const output = inner.parts.flatMap(({ outputs }) => outputs).find(({ name }) => name.text === wanted);
    return output && bindOutput(output, inner, site.context).expression;
  };
  if (inner.document.dialect === '2.0') {
    const isOfSlot = ({ name, owner }: Mapping): boolean =>
      name.text === slot.name && (owner?.kind === 'capability' ? owner.name.text : undefined) === slot.capability;
    return outputNamed(attributes.find(isOfSlot)?.target[0]?.text);
  }
  const mappings = slot.capability === undefined ? attributes : capabilities;
  const [first, second] = mappings.find(({ name }) => name.text === (slot.capability ?? slot.name))?.target ?? [];
  if (first && second) {
    const source = slot.capability === undefined ? { name: second.text } : { name: slot.name, capability: second.text };
    return readAll(inner, first.text, source, site);
  }
  return slot.capability === undefined ? outputNamed(first?.text ?? slot.name) : undefined;
}

function readAll(scope: TopologyScope, node: string, slot: Slot, site: Site): Expression | undefined {
  const reads = scope.nodes.get(node)?.instances.flatMap((each) => readSlot(each, 'attribute', slot, [], site) ?? []);
  return reads?.length ? oneOrList(reads).expression : undefined;
}
