import { literal } from '../../model/expression.js';
import type { Name } from '../../syntax/definitions.js';
import type { Slot } from '../../values/expression.js';
import type { Bound, InstanceOrLink, Link, NodeEntity, Site, SlotKind, TopologyScope } from '../context.js';
import { reportLacking, walk, type Stop } from './graph-paths.js';
import { artifactName } from './lookups.js';
import { pick, type PathStep } from './paths.js';
import { readSlot } from './reads.js';
import { NO_VALUE, UNBOUND, apply } from './results.js';
import { declarationOf, readableDeclaration, readableNames, slotName } from './slots.js';
import { oneOrList } from './subjects.js';

// What the TOSCA 2.0 functions that take a path read at its end.

export type PathFunction = 'get_property' | 'get_attribute' | 'get_artifact' | 'available_allocation';

/** Binds, in place, a slot of a relationship that has no instance to read from. */
export type InPlaceBinder = (link: Link, kind: SlotKind, slot: Slot) => Bound;

export function readAtPath(
  called: PathFunction,
  start: Name,
  steps: readonly PathStep[],
  site: Site,
  scope: TopologyScope,
  inPlace: InPlaceBinder,
): Bound {
  const walked = walk(start, steps, site, scope);
  if (!walked) return UNBOUND;
  const name = walked.rest[0]!.node as Name;
  const keys = walked.rest.slice(1);
  const results = walked.stops.map((stop) => {
    if (called === 'get_artifact') return artifactAt(stop, name, site);
    if (called === 'available_allocation') return availableAt(stop, name, site);
    return slotAt(stop, called === 'get_property' ? 'property' : 'attribute', name, keys, site, inPlace);
  });
  if (!walked.isPlural) return results[0] ?? NO_VALUE;
  const all = oneOrList(results, true);
  return all.asList ?? all;
}

function ownersAt(stop: Stop): readonly InstanceOrLink[] {
  return stop.kind === 'node' ? stop.nodes : [stop.kind === 'capability' ? stop.node : stop.link];
}

const lacking = ({ onLacking }: Site): Bound => (onLacking ? NO_VALUE : UNBOUND);

function slotAt(
  stop: Stop,
  kind: SlotKind,
  name: Name,
  keys: readonly PathStep[],
  site: Site,
  inPlace: InPlaceBinder,
): Bound {
  const slot = { name: name.text, ...(stop.kind === 'capability' && { capability: stop.name }) };
  const owners = ownersAt(stop);
  for (const owner of owners) {
    if (owner.kind === 'relationship' && owner.id === '' && readableDeclaration(owner.entity, kind, slot))
      return pick(inPlace(owner, kind, slot), keys, `'${name.text}'`, site);
    const found = readSlot(owner, kind, slot, keys, site);
    if (found) return found;
  }
  const { entity } = owners[0]!;
  const hint = declarationOf(entity, 'attribute', slot)
    ? 'It is an attribute: use $get_attribute.'
    : stop.kind === 'node' && entity.shape.capabilities.has(name.text)
      ? `In TOSCA 2.0, write CAPABILITY, ${name.text}.`
      : stop.kind === 'node' && entity.shape.requirements.has(name.text)
        ? `In TOSCA 2.0, write RELATIONSHIP, ${name.text}, TARGET.`
        : undefined;
  const label = stop.kind === 'capability' ? `the capability '${stop.name}' of ${entity.label}` : entity.label;
  reportLacking(name, kind, { ...entity, label }, readableNames(entity, kind, slot.capability), site, hint);
  return lacking(site);
}

function artifactAt(stop: Stop, name: Name, site: Site): Bound {
  const owners = ownersAt(stop);
  const found = owners.map((owner) => artifactName(owner, name, site)).find(Boolean);
  const [{ entity }] = owners as [InstanceOrLink];
  if (!found) reportLacking(name, 'artifact', entity, (entity as Partial<NodeEntity>).artifacts?.keys() ?? [], site);
  return found ?? lacking(site);
}

function availableAt(stop: Stop, name: Name, site: Site): Bound {
  if (stop.kind !== 'capability') {
    site.context.report.error(name, 'bad-path', 'The path of $available_allocation must lead to a capability.');
    return UNBOUND;
  }
  const whole = slotAt(stop, 'property', name, [], site, () => UNBOUND);
  const taken = stop.node.allocated?.get(slotName({ name: name.text, capability: stop.name }));
  const { type, units } = whole.schema;
  const schema = { type, ...(units && { units }) };
  return taken
    ? { expression: apply('difference', [whole.expression, literal(taken)], name, site, schema), schema }
    : whole;
}
