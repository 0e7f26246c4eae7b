import type { Slot } from '../../model/expression.js';
import { listed } from '../../support/words.js';
import type { Name } from '../../syntax/definitions.js';
import {
  bindsSeveral,
  isOpaque,
  type Bound,
  type Choice,
  type Entity,
  type InstanceOrLink,
  type Site,
  type SlotKind,
  type TopologyScope,
} from '../context.js';
import { isA } from '../types/hierarchy.js';
import { STRING } from '../types/primitives.js';
import { pick, type PathStep } from './paths.js';
import { NO_VALUE, UNBOUND, missingValue } from './results.js';
import {
  BUILT_IN_ATTRIBUTES,
  declarationOf,
  readableDeclaration,
  readableNames,
  slotName,
  writtenNode,
} from './slots.js';
import { oneOrList, searchIn } from './subjects.js';

const nameAt = (path: readonly PathStep[], index: number): Name | undefined =>
  path[index]?.node.kind === 'scalar' ? path[index].node : undefined;

/** A slot of a template that has no instance to read from, so that its value is to be copied. */
export interface OwnedSlot {
  readonly owner: Entity;
  readonly kind: SlotKind;
  readonly name: string;
}

/** `get_property` and `get_attribute`. */
export function getSlot(
  kind: SlotKind,
  subject: Name,
  path: readonly PathStep[],
  site: Site,
  scope: TopologyScope,
): Bound | OwnedSlot {
  const owner = ownerNamed(subject, nameAt(path, 0)!, site, scope);
  if (owner) return getOwned(owner, path, site);
  const unused = scope.nodes.has(subject.text) ? undefined : scope.relationships.get(subject.text);
  if (unused?.links?.length === 0) return getDeclared(unused, kind, path, site);
  // A relationship ends at a capability, whose slots TARGET also reaches.
  const choice = typeof site.self === 'object' && site.self.kind === 'relationship' ? site.self.choice : undefined;
  const atEnd = (instanceOrLink: InstanceOrLink): Bound | undefined =>
    readSlot(
      instanceOrLink,
      kind,
      { name: nameAt(path, 0)!.text, capability: choice?.capability },
      path.slice(1),
      site,
    );
  const plain = path.every(({ node }) => node.kind === 'scalar' && node.text !== 'INDEX');
  return searchIn(
    subject,
    {
      key: plain ? [kind, ...path.map(({ node }) => (node as Name).text)].join('\0') : undefined,
      find: (instanceOrLink) =>
        find(instanceOrLink, kind, path, site) ?? (subject.text === 'TARGET' ? atEnd(instanceOrLink) : undefined),
      missing: (entities) => reportMissing(entities, kind, path, site),
    },
    site,
    scope,
  );
}

/** A read of one slot, if the instance has it, and of the part that `path` names. */
export function readSlot(
  instanceOrLink: InstanceOrLink,
  kind: SlotKind,
  slot: Slot,
  path: readonly PathStep[],
  site: Site,
): Bound | undefined {
  const builtIn = kind === 'attribute' && slot.capability === undefined && BUILT_IN_ATTRIBUTES.includes(slot.name);
  const schema = builtIn ? STRING : readableDeclaration(instanceOrLink.entity, kind, slot)?.schema;
  if (!schema) return undefined;
  if (
    instanceOrLink.kind === 'node' &&
    instanceOrLink.entity.scope.role === 'inventory' &&
    site.scope?.role !== 'inventory'
  ) {
    site.context.bindingCache.used.add(instanceOrLink);
  }
  return pick(
    { expression: { kind, instance: instanceOrLink.id, ...slot }, schema },
    path,
    `'${slotName(slot)}'`,
    site,
  );
}

/** The path starts with a slot's name, or with a capability's or requirement's name before it. */
function find(
  instanceOrLink: InstanceOrLink,
  kind: SlotKind,
  path: readonly PathStep[],
  site: Site,
): Bound | undefined {
  const [first, second] = [nameAt(path, 0)?.text, nameAt(path, 1)?.text];
  if (first === undefined) return undefined;
  const inCapability =
    second !== undefined && readSlot(instanceOrLink, kind, { name: second, capability: first }, path.slice(2), site);
  const found = inCapability || readSlot(instanceOrLink, kind, { name: first }, path.slice(1), site);
  if (found || second === undefined) return found;
  if (instanceOrLink.kind === 'relationship' || !instanceOrLink.entity.shape.requirements.has(first)) return undefined;
  const choices = instanceOrLink.choices.filter(({ use }) => use.name === first);
  if (choices.length === 0) return instanceOrLink.entity.shape.capabilities.has(first) ? undefined : NO_VALUE;
  const results = choices.map((choice) => findInTarget(choice, kind, path.slice(1), site));
  return oneOrList(results, bindsSeveral(choices[0]!.use));
}

/** TOSCA reads the capability at the end of a requirement, and xOpera the node. Its relationship comes last. */
function findInTarget(
  { target, capability, use, link }: Choice,
  kind: SlotKind,
  path: readonly PathStep[],
  site: Site,
): Bound {
  const slot = { name: nameAt(path, 0)!.text, capability };
  const inCapability = (): Bound | undefined => readSlot(target, kind, slot, path.slice(1), site);
  const preferred = kind === 'property' && writtenNode(target.entity, kind, slot) ? inCapability() : undefined;
  const found = preferred ?? find(target, kind, path, site) ?? inCapability();
  if (!found && readableDeclaration(use.relationship, kind, { name: slot.name })) {
    return (link && find(link, kind, path, site)) ?? NO_VALUE;
  }
  if (!found && !isOpaque(target.entity)) reportMissing([target.entity], kind, path, site);
  return found ?? missingValue(site);
}

/** Whether a path starts at something that has no instance: a policy, a group or an unused relationship template. */
export function startsAtTemplate(subject: Name, path: readonly PathStep[], site: Site, scope: TopologyScope): boolean {
  const name = nameAt(path, 0);
  if (!name || scope.nodes.has(subject.text)) return false;
  return (
    scope.relationships.get(subject.text)?.links?.length === 0 || ownerNamed(subject, name, site, scope) !== undefined
  );
}

/** The policy or group that a name means. xOpera also takes a policy's type for the policy. */
function ownerNamed(subject: Name, property: Name, site: Site, scope: TopologyScope): Entity | undefined {
  const { owner, self, context } = site;
  if (subject.text === 'SELF') return !self || owner?.shape.properties.has(property.text) ? owner : undefined;
  if (scope.nodes.has(subject.text) || scope.relationships.has(subject.text)) return undefined;
  const named = scope.policies.get(subject.text) ?? scope.groups.get(subject.text);
  const type = named || scope.policies.size === 0 ? undefined : context.types.hierarchy.find('policy', subject);
  const ofType = type ? [...scope.policies.values()].filter((policy) => isA(policy.type, type)) : [];
  const reader = self && self !== 'any' ? self.entity : undefined;
  return named ?? ofType.find(({ targets }) => targets.some((target) => target === reader)) ?? ofType[0];
}

/** Policies and groups have no instances to read from, so their properties are copied. */
function getOwned(owner: Entity, path: readonly PathStep[], site: Site): Bound | OwnedSlot {
  const name = nameAt(path, 0)!;
  site.context.bindingCache.used.add(owner);
  if (owner.shape.properties.has(name.text)) return { owner, kind: 'property', name: name.text };
  if (!isOpaque(owner)) site.context.report.unknown(name, 'property', owner.shape.properties.keys(), owner.label);
  return UNBOUND;
}

/** A relationship template that no requirement uses has no instance either. xOpera reads what it declares. */
function getDeclared(template: Entity, kind: SlotKind, path: readonly PathStep[], site: Site): Bound | OwnedSlot {
  const name = nameAt(path, 0)!.text;
  if (!readableDeclaration(template, kind, { name })) {
    if (!isOpaque(template)) reportMissing([template], kind, path, site);
    return missingValue(site);
  }
  const from = writtenNode(template, kind, { name }) ? kind : 'property';
  if (!declarationOf(template, from, { name })) return NO_VALUE;
  return { owner: template, kind: from, name };
}

function reportMissing(entities: readonly Entity[], kind: SlotKind, path: readonly PathStep[], site: Site): void {
  const { report } = site.context;
  const [first, second] = [nameAt(path, 0)!, nameAt(path, 1)];
  const capability =
    second && entities.some(({ shape }) => shape.capabilities.has(first.text)) ? first.text : undefined;
  const name = capability === undefined ? first : second!;
  const labels = listed([...new Set(entities.map(({ label }) => label))], ' or ');
  const owner = capability === undefined ? labels : `the capability '${capability}' of ${labels}`;
  const candidates = entities.flatMap((entity) => [
    ...readableNames(entity, kind, capability),
    ...(second && capability === undefined
      ? [...entity.shape.capabilities.keys(), ...entity.shape.requirements.keys()]
      : []),
  ]);
  const isAttribute = entities.some((entity) => declarationOf(entity, 'attribute', { name: name.text, capability }));
  const hint = isAttribute ? 'It is an attribute: use get_attribute.' : report.suggest(name.text, candidates);
  report.errorUnlessLenient(name, `unknown-${kind}`, `There is no ${kind} '${name.text}' in ${owner}.`, hint);
}
