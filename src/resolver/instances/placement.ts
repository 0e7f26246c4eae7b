import { LIMITS } from '../../diagnostics/limits.js';
import { preferredOrder } from '../../graph/order.js';
import type { Slot } from '../../model/expression.js';
import { instanceId } from '../../model/instance-id.js';
import { counted } from '../../support/words.js';
import { isTosca2, type Span } from '../../syntax/tree.js';
import {
  bindsSeveral,
  type Choice,
  type Context,
  type Instance,
  type NodeEntity,
  type TopologyScope,
} from '../context.js';
import { assignedNode, writtenNode } from '../expressions/slots.js';
import { INTEGER } from '../types/primitives.js';
import type { Matcher } from './matcher.js';
import { plainRequest } from './requests.js';
import { newInstance } from './topology-scopes.js';

interface Count {
  readonly value: number;
  readonly span: Span;
}

/** Creates the instances of every template, hosts before their guests, and puts each on its host. */
export function placeInstances(scope: TopologyScope, matcher: Matcher, context: Context): void {
  const nodes = [...scope.nodes.values()].filter(({ selects }) => !selects);
  const isDeployed = (node: NodeEntity): number => Number(context.deployed.indexesOf(baseOf(node)).length > 0);
  const hostUses = (node: NodeEntity): NodeEntity['uses'] => node.uses.filter(({ hosts }) => hosts);
  // A pool is a key of its own, so that many guests and many hosts make few edges.
  type Key = NodeEntity | readonly NodeEntity[];
  const poolsOf = (node: NodeEntity): Key[] =>
    hostUses(node).flatMap((use) => (use.named ? [] : [matcher.poolOf(use, node)]));
  // What is deployed chooses first, so that no newcomer takes its room.
  const keys: Key[] = [...nodes.sort((a, b) => isDeployed(b) - isDeployed(a)), ...new Set(nodes.flatMap(poolsOf))];
  const order = preferredOrder<Key>(
    keys,
    (key) => ('template' in key ? hostUses(key).flatMap(({ named }) => named ?? []) : []),
    (key) => ('template' in key ? poolsOf(key) : key),
  );
  for (const key of order) if ('template' in key) place(key, matcher, context);
}

function place(node: NodeEntity, matcher: Matcher, context: Context): void {
  const { report, instances } = context;
  const count = countOf(node, matcher, context);
  const hosts = count?.value === 0 ? [] : chooseHosts(node, count, matcher, context);
  const hostless = node.uses.some(({ hosts, named, bounds }) => hosts && !bounds && named?.instances.length === 0);
  const fewest = hostless ? 0 : Math.max(1, node.template.occurrences?.min ?? 1);
  const total = count?.value ?? Math.max(fewest, hosts.length);
  const span = count?.span ?? node.name;
  if (hostless && total > 0 && hosts.length === 0) {
    report.error(span, 'instance-count', `${node.label} has ${counted(total, 'instance')}, but its host has none.`);
  } else if (total < hosts.length) {
    const message = `${node.label} has ${counted(total, 'instance')}, but ${hosts.length} hosts that should get one each.`;
    report.error(span, 'instance-count', message, "Give the host requirement 'occurrences', or leave the count out.");
  }
  checkScalable(node, total, count, matcher, context);
  const { min = 0, max = Infinity } = node.template.occurrences ?? {};
  if (total < min || total > max) {
    const range = `[${min}, ${max === Infinity ? 'UNBOUNDED' : max}]`;
    report.error(
      span,
      'instance-count',
      `${node.label} would have ${counted(total, 'instance')}, outside its occurrences ${range}.`,
    );
  }
  if (total > 1 && instances.size + total - 1 > LIMITS.instances) {
    report.tooLarge(span, `${node.label} takes the topology past the limit of ${LIMITS.instances} instances.`);
  }
  instances.delete(node.first.id);
  node.instances = spread(node, total, hosts, count === undefined, context).map(([index, host]) => {
    const instance = index === 0 ? node.first : newInstance(node, index);
    instances.set(instance.id, instance);
    if (host) {
      instance.host = { ...host };
      instance.choices.push(instance.host);
      matcher.charge(host);
    }
    return instance;
  });
  node.placed = true;
  node.scales =
    !!(count || node.countUnknown || node.template.occurrences) || hosts.some(({ use }) => bindsSeveral(use));
}

function chooseHosts(node: NodeEntity, count: Count | undefined, matcher: Matcher, context: Context): Choice[] {
  const taken = new Set<Instance>();
  const requests = node.uses
    .filter(({ hosts }) => hosts)
    .map((use) => {
      const { min = 0, max = Infinity } = use.bounds ?? {};
      const limit = use.bounds && count ? Math.min(max, Math.max(min, count.value)) : max;
      return { ...plainRequest(node.first, use, taken), max: limit };
    });
  const earlier = earlierHosts(node, context).flatMap(([, ids]) => ids);
  for (const request of requests) matcher.keep(request, earlier);
  for (const request of requests) matcher.fill(request);
  return requests.flatMap(({ choices }) => choices);
}

/**
 * Gives each instance an index and a host. An instance stays on its host. With one instance to a host, it also keeps
 * its index when others go; with a count, the indexes are always 0 to the count less one.
 */
function spread(
  node: NodeEntity,
  total: number,
  hosts: readonly Choice[],
  countless: boolean,
  context: Context,
): [number, Choice | undefined][] {
  const perHost = countless && total === hosts.length;
  const byId = new Map(hosts.map((host) => [host.target.id, host]));
  const loads = new Map(hosts.map((host) => [host, 0]));
  const placed = new Map<number, Choice | undefined>();
  const put = (index: number, host: Choice | undefined): void => {
    placed.set(index, host);
    if (host) loads.set(host, loads.get(host)! + 1);
  };
  for (const [index, ids] of earlierHosts(node, context)) {
    const host = ids.map((id) => byId.get(id)).find((each) => each);
    if (host && (perHost ? loads.get(host) === 0 : index < total)) put(index, host);
  }
  let index = 0;
  for (let level = 0; placed.size < total; level++) {
    for (const host of hosts.length > 0 ? hosts.filter((each) => loads.get(each)! <= level) : [undefined]) {
      while (placed.has(index)) index++;
      if (placed.size < total) put(index, host);
    }
  }
  return [...placed].sort(([a], [b]) => a - b);
}

function earlierHosts(node: NodeEntity, { deployed }: Context): [number, string[]][] {
  const name = node.uses.find(({ hosts }) => hosts)?.name;
  if (name === undefined) return [];
  return deployed
    .indexesOf(baseOf(node))
    .map((index) => [index, deployed.targetsOf(instanceId(baseOf(node), index), name)]);
}

/** `instance_count`, else the `default_instances` of a scalable capability. Unset if the template says neither. */
function countOf(node: NodeEntity, { values }: Matcher, { report }: Context): Count | undefined {
  const { instanceCount } = node.template;
  const slot = scalableSlot(node, 'default_instances');
  const span = instanceCount ?? writtenNode(node, 'property', slot);
  if (!span) return undefined;
  const label = `the ${isTosca2(span) ? 'count' : 'instance_count'} of ${node.label}`;
  const value = instanceCount
    ? values.value(instanceCount, INTEGER, label, node.first)
    : values.slot(node.first, 'property', slot);
  node.countUnknown = value?.kind === 'unknown';
  if (!value || value.kind === 'null' || value.kind === 'unknown') return undefined;
  if (value.kind !== 'integer' || value.text.startsWith('-') || value.sensitive) {
    report.error(
      span,
      'instance-count',
      `The number of instances of ${node.label} must be a whole number from 0, and no secret.`,
    );
    return undefined;
  }
  const count = Number(value.text);
  // The normative default of 1 is no choice of the author's, and must not stand in the way of one instance per host.
  if (!instanceCount && count === 1 && !assignedNode(node, 'property', slot)) return undefined;
  return { value: count, span };
}

function checkScalable(
  node: NodeEntity,
  total: number,
  count: Count | undefined,
  { values }: Matcher,
  { report }: Context,
): void {
  for (const [name, sign] of [
    ['min_instances', -1],
    ['max_instances', 1],
  ] as const) {
    const slot = scalableSlot(node, name);
    const written = assignedNode(node, 'property', slot);
    const bound = written && values.slot(node.first, 'property', slot);
    if (node.countUnknown || bound?.kind !== 'integer' || Math.sign(total - Number(bound.text)) !== sign) continue;
    const message = `${node.label} would have ${counted(total, 'instance')}, but its ${name} is ${bound.text}.`;
    if (count) report.errorUnlessLenient(count.span, 'instance-count', message);
    else report.warn(written, 'instance-count', message, 'Give it default_instances or an instance_count.');
  }
}

function scalableSlot({ shape }: NodeEntity, name: string): Slot {
  const scalable = [...shape.capabilities.values()].find(({ type }) => type?.role === 'scaling');
  return { name, capability: scalable?.name ?? '' };
}

function baseOf({ scope, name }: NodeEntity): string {
  return scope.prefix + name.text;
}
