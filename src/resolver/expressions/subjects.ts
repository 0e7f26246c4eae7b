import { cached } from '../../support/cached.js';
import type { Name } from '../../syntax/definitions.js';
import { ANY, type Schema } from '../../values/schema.js';
import {
  isOpaque,
  type Bound,
  type Entity,
  type Instance,
  type InstanceOrLink,
  type NodeEntity,
  type Site,
  type TopologyScope,
} from '../context.js';
import { hostOf } from '../instances/ends.js';
import { isA } from '../types/hierarchy.js';
import { NO_VALUE, UNBOUND, missingValue } from './results.js';
import { listOf } from './typing.js';

/** How a function looks for one thing in a node or relationship. */
export interface Search {
  /** The same for searches that find the same thing. Unset if that depends on who asks. */
  readonly key?: string;
  readonly find: (instanceOrLink: InstanceOrLink) => Bound | undefined;
  /** Reports that none of these has it. */
  readonly missing: (entities: readonly Entity[]) => void;
}

export const KEYWORDS = ['SELF', 'SOURCE', 'TARGET', 'HOST'];

/** Runs a search on whatever a function's first argument names. */
export function searchIn(subject: Name, search: Search, site: Site, scope: TopologyScope): Bound {
  const { self, context } = site;
  if (!KEYWORDS.includes(subject.text)) return searchNamed(subject, search, site, scope);
  if (self === 'any') return UNBOUND;
  const ends = subject.text === 'SOURCE' || subject.text === 'TARGET';
  if (!self || (ends && self.kind === 'node')) {
    const place = ends ? 'a relationship' : 'a node or relationship';
    context.report.errorUnlessLenient(
      subject,
      'bad-keyword',
      `${subject.text} has no meaning outside ${place}.`,
      'Name a template.',
    );
    return missingValue(site);
  }
  if (subject.text === 'HOST') return searchHosts(subject, self.kind === 'node' ? self : self.source, search, site);
  if (self.kind === 'node' || !ends) return searchFirst([self], search, site);
  // Where a substitution moved an end inwards, the node that the template names still answers for it.
  const named = subject.text === 'TARGET' ? self.choice.target : self.choice.use.handedDown?.from;
  return searchFirst([subject.text === 'TARGET' ? self.target : self.source, ...(named ? [named] : [])], search, site);
}

/** One result as it is, and any other number of them as a list. `scales` if that number is the author's to change. */
export function oneOrList(results: readonly Bound[], scales = false): Bound {
  if (results.length === 1 && !scales) return results[0]!;
  const entry = results[0]?.schema ?? ANY;
  const schema = cached(listSchemas, entry, (): Schema => ({ type: 'list', entry }));
  const asList = { expression: listOf(results.map(({ expression }) => expression)), schema };
  return results.length === 1 ? { ...results[0]!, asList } : asList;
}

const listSchemas = new WeakMap<Schema, Schema>();

function searchFirst(instancesOrLinks: readonly InstanceOrLink[], search: Search, site: Site): Bound {
  for (const instanceOrLink of instancesOrLinks) {
    const found = search.find(instanceOrLink);
    if (found) return found;
  }
  const entities = instancesOrLinks.map(({ entity }) => entity);
  if (!entities.some(isOpaque)) search.missing(entities);
  return missingValue(site);
}

function searchNamed(name: Name, search: Search, site: Site, scope: TopologyScope): Bound {
  const { report, types } = site.context;
  const relationship = scope.relationships.get(name.text);
  const node = scope.nodes.get(name.text) ?? (relationship ? undefined : firstOfType(name, site, scope));
  const all: readonly InstanceOrLink[] | undefined = node?.instances ?? relationship?.links;
  if (!all) {
    const names = [...scope.nodes.keys(), ...scope.relationships.keys(), ...scope.policies.keys(), ...KEYWORDS];
    if (!types.hierarchy.find('node', name)) report.unknown(name, 'node template', names);
    else report.error(name, 'unknown-node-template', `No node template has the type '${name.text}'.`);
    return UNBOUND;
  }
  if (all.length === 0 && (!node || node.selects)) return NO_VALUE;
  const bound = all.length > 1 ? boundTo(site.self, all, node?.selects === true) : all;
  const results = (bound.length === 1 ? bound : all).map((instanceOrLink) =>
    searchFirst([instanceOrLink], search, site),
  );
  return oneOrList(results, node?.selects || node?.scales);
}

/** xOpera takes a type's name for the first template of that type. */
function firstOfType(name: Name, { context }: Site, scope: TopologyScope): NodeEntity | undefined {
  const type = context.types.hierarchy.find('node', name);
  if (type) for (const node of scope.nodes.values()) if (isA(node.type, type)) return node;
  return undefined;
}

const memberSets = new WeakMap<readonly InstanceOrLink[], ReadonlySet<InstanceOrLink>>();

/** Those of a template's instances that the reader is, requires, is hosted on or is required by. */
function boundTo(reader: Site['self'], all: readonly InstanceOrLink[], selected: boolean): readonly InstanceOrLink[] {
  if (!reader || reader === 'any') return [];
  const members = cached(memberSets, all, () => new Set(all));
  const node = reader.kind === 'node' ? reader : reader.source;
  const among = (instancesOrLinks: Iterable<InstanceOrLink>): InstanceOrLink[] | undefined => {
    const found = [...new Set(instancesOrLinks)].filter((instanceOrLink) => members.has(instanceOrLink));
    return found.length > 0 ? found : undefined;
  };
  // A reader that merely matches a `select` node means the node that it requires, not itself.
  const own = selected ? [] : [reader, node];
  return (
    among(reader.kind === 'node' ? own : [...own, reader.choice.target]) ??
    among(targetsOf(node, all)) ??
    among(hostsOf(node)) ??
    all.filter((other) =>
      other.kind === 'node'
        ? other.choices.some(({ target }) => target === node)
        : other.source === node || other.target === node,
    )
  );
}

const targetSets = new WeakMap<Instance, { readonly count: number; readonly targets: ReadonlySet<InstanceOrLink> }>();

/** Some of a node's targets, with all that are in `all`. A node may have thousands, and read each, so the shorter list is searched. */
function targetsOf(node: Instance, all: readonly InstanceOrLink[]): Iterable<InstanceOrLink> {
  const count = node.choices.length;
  // A filter may read a node before all its requirements are bound.
  if (targetSets.get(node)?.count !== count)
    targetSets.set(node, { count, targets: new Set(node.choices.map(({ target }) => target)) });
  const { targets } = targetSets.get(node)!;
  return targets.size <= all.length ? targets : all.filter((other) => targets.has(other));
}

/** The chain of hosts, nearest first. A substituted host comes before the node inside it that does the hosting. */
function* hostsOf(node: Instance): Iterable<Instance> {
  const seen = new Set([node]);
  for (let guest = node, host = hostOf(guest); host && !seen.has(host); guest = host, host = hostOf(guest)) {
    seen.add(host);
    if (guest.host!.target !== host) yield guest.host!.target;
    yield host;
  }
}

function searchHosts(keyword: Name, node: Instance, search: Search, site: Site): Bound {
  const { context } = site;
  // Every host that is passed remembers the answer, which keeps a long chain linear.
  const { hostReads } = context.bindingCache;
  const keyAt = (host: Instance): string => `${host.id}\0${search.key}`;
  const passed: Instance[] = [];
  for (const host of hostsOf(node)) {
    const found = hostReads.get(keyAt(host)) ?? search.find(host);
    passed.push(host);
    if (!found) continue;
    if (search.key !== undefined) for (const each of passed) hostReads.set(keyAt(each), found);
    return found;
  }
  const { entity } = passed.at(-1) ?? node;
  const { uses, shape } = entity;
  const lacksItsHost =
    uses.some(({ hosts }) => hosts) ||
    (passed.length === 0 &&
      [...shape.requirements.values()].some(({ relationship }) => relationship?.role === 'hosting'));
  if (lacksItsHost || isOpaque(entity)) return NO_VALUE;
  if (passed.length > 0) search.missing(passed.map((host) => host.entity));
  else
    context.report.errorUnlessLenient(keyword, 'bad-keyword', `HOST is used for ${entity.label}, which has no host.`);
  return missingValue(site);
}
