import { unknownCode, type UnknownSubject } from '../../diagnostics/codes.js';
import { cached } from '../../support/cached.js';
import { groupBy } from '../../support/group-by.js';
import { counted } from '../../support/words.js';
import type { Name } from '../../syntax/definitions.js';
import type { Span } from '../../syntax/tree.js';
import { isScalar } from '../../values/value.js';
import { isOpaque, linkOf, type Entity, type Instance, type Link, type Site, type TopologyScope } from '../context.js';
import type { PathStep } from './paths.js';
import { payForParts } from './size.js';

// A TOSCA 2.0 path leads from a node or relationship, over any number of relationships, to what a function reads.

/** A place in the instance graph. Where a substitution moved an end inwards, the node that the template names answers too. */
export type Stop =
  | { readonly kind: 'node'; readonly nodes: readonly Instance[] }
  | { readonly kind: 'capability'; readonly node: Instance; readonly name: string }
  | { readonly kind: 'relationship'; readonly link: Link };

export interface Walked {
  readonly stops: readonly Stop[];
  /** It has `ALL`, so its result is a list. */
  readonly isPlural: boolean;
  /** The name of what is read, and the keys into that. */
  readonly rest: readonly PathStep[];
}

const INSTEAD: Readonly<Record<string, string>> = {
  HOST: 'In TOSCA 2.0, write [SELF, RELATIONSHIP, host, TARGET, …].',
  TARGET: 'In TOSCA 2.0, write [SELF, TARGET, …].',
  SOURCE: 'In TOSCA 2.0, write [SELF, SOURCE, …].',
};

/** Reports a path that starts as in TOSCA 1.3. */
export function refusesStart(start: Name, { scope, context }: Site): boolean {
  if (!Object.hasOwn(INSTEAD, start.text) || scope?.nodes.has(start.text)) return false;
  context.report.error(start, 'bad-keyword', `A path cannot start with ${start.text}.`, INSTEAD[start.text]);
  return true;
}

/** Unset if it cannot be followed: it is at fault, which is reported, or depends on what is not known. */
export function walk(start: Name, steps: readonly PathStep[], site: Site, scope: TopologyScope): Walked | undefined {
  return new Walk(steps, site, scope).from(start);
}

/** Says that something on the way is missing. In a filter that only rules out the candidate. */
export function reportLacking(
  name: Name,
  what: UnknownSubject,
  owner: Entity,
  candidates: Iterable<string>,
  site: Site,
  hint?: string,
): void {
  if (site.onLacking) site.onLacking(`${what} '${name.text}'`);
  else if (!isOpaque(owner)) {
    const { report } = site.context;
    report.error(
      name,
      unknownCode(what),
      `${owner.label} has no ${what} '${name.text}'.`,
      hint ?? report.suggest(name.text, candidates),
    );
  }
}

class Walk {
  private at = 0;
  private isPlural = false;
  private isLost = false;

  constructor(
    private readonly steps: readonly PathStep[],
    private readonly site: Site,
    private readonly scope: TopologyScope,
  ) {}

  from(start: Name): Walked | undefined {
    let kind: Stop['kind'];
    let stops: readonly Stop[];
    [kind, stops] = this.start(start);
    // The last step is a name, even if it is spelt like a keyword.
    while (!this.isLost && this.at < this.steps.length - 1) {
      const next = this.step(kind, stops);
      if (!next) break;
      [kind, stops] = next;
      payForParts(stops.length, { label: 'this path', span: start }, this.site.context);
    }
    if (!this.isLost && !this.nameAt(this.at)) this.refuse(this.steps.at(-1)!.node, 'This path must end in a name.');
    return this.isLost ? undefined : { stops, isPlural: this.isPlural, rest: this.steps.slice(this.at) };
  }

  private start(name: Name): [Stop['kind'], readonly Stop[]] {
    const { self, context } = this.site;
    if (name.text === 'SELF') {
      if (!self) this.refuse(name, 'SELF has no meaning outside a node or relationship.');
      if (typeof self === 'object') return [self.kind, [self.kind === 'node' ? atNode(self) : atLink(self)]];
    } else {
      const [node, links] = [this.scope.nodes.get(name.text), this.scope.relationships.get(name.text)?.links];
      if (node) return ['node', this.instancesOf(name, node.instances).map((each) => atNode(each))];
      if (links) return ['relationship', this.index()(links).map(atLink)];
      context.report.unknown(name, 'node template', [
        ...this.scope.nodes.keys(),
        ...this.scope.relationships.keys(),
        'SELF',
      ]);
    }
    this.isLost = true;
    return ['node', []];
  }

  /** A count may come from an input, so an index past it is no error. */
  private instancesOf(name: Name, instances: readonly Instance[]): readonly Instance[] {
    const chosen = this.index()(instances);
    if (chosen.length === 0 && instances.length > 0 && !this.isLost) {
      const message = `'${name.text}' has ${counted(instances.length, 'instance')}, so this index names none, and the value is unset.`;
      this.site.context.report.warn(this.steps[this.at - 1]!.node, 'bad-path', message, 'Indexes count from 0.');
    }
    return chosen;
  }

  /** Unset if the next step is no keyword of this place. */
  private step(kind: Stop['kind'], stops: readonly Stop[]): [Stop['kind'], readonly Stop[]] | undefined {
    const keyword = this.nameAt(this.at);
    const links = stops.flatMap((stop) => (stop.kind === 'relationship' ? stop.link : []));
    this.at++;
    switch (`${kind} ${keyword?.text}`) {
      case 'node RELATIONSHIP': {
        const [name, owners] = this.ownersOf('requirement', stops);
        const choose = this.index();
        const bound = (node: Instance): Link[] =>
          choose(node.choices.filter(({ use }) => use.name === name)).map((each) => linkOf(node, each));
        return ['relationship', owners.flatMap(bound).map(atLink)];
      }
      case 'node CAPABILITY': {
        const [name, owners] = this.ownersOf('capability', stops);
        return ['capability', owners.map((node) => ({ kind: 'capability', node, name }))];
      }
      case 'relationship SOURCE':
        return ['node', links.map(({ source, choice }) => atNode(source, choice.use.handedDown?.from))];
      case 'relationship TARGET':
        return [
          'node',
          links.map((link) =>
            link === this.site.self ? atNode(link.target, link.choice.target) : atNode(link.choice.target),
          ),
        ];
      case 'relationship CAPABILITY':
        return [
          'capability',
          links.map(({ choice }) => ({ kind: 'capability', node: choice.target, name: choice.capability ?? '' })),
        ];
      case 'capability RELATIONSHIP': {
        const choose = this.index();
        return [
          'relationship',
          stops.flatMap((stop) => (stop.kind === 'capability' ? choose(this.endingAt(stop)) : [])).map(atLink),
        ];
      }
      default:
        this.at--;
        if (
          keyword &&
          ['RELATIONSHIP', 'SOURCE', 'TARGET', 'CAPABILITY'].includes(keyword.text) &&
          !this.site.onLacking
        )
          this.refuse(keyword, `${keyword.text} cannot follow a ${kind} in a path.`);
        return undefined;
    }
  }

  /** Takes the name of a requirement or capability, and gives the nodes that have it. */
  private ownersOf(what: 'requirement' | 'capability', stops: readonly Stop[]): [string, Instance[]] {
    const name = this.nameAt(this.at);
    if (!name) this.refuse(this.steps[this.at]!.node, `The name of a ${what} must stand here.`);
    this.at++;
    const partsOf = ({ entity: { shape } }: Instance): ReadonlyMap<string, unknown> =>
      what === 'requirement' ? shape.requirements : shape.capabilities;
    const owners = stops.flatMap((stop) => {
      if (stop.kind !== 'node' || !name) return [];
      const owner = stop.nodes.find((node) => partsOf(node).has(name.text));
      if (!owner) reportLacking(name, what, stop.nodes[0]!.entity, partsOf(stop.nodes[0]!).keys(), this.site);
      return owner ?? [];
    });
    return [name?.text ?? '', owners];
  }

  /** Takes an index or `ALL`, if one stands next. Without one, the first is meant. */
  private index(): <Item>(items: readonly Item[]) => readonly Item[] {
    const step = this.steps[this.at];
    const name = this.nameAt(this.at);
    if (name?.text === 'INDEX' && this.at < this.steps.length - 1)
      this.refuse(name, 'A path has no INDEX.', 'In TOSCA 2.0, write $node_index.');
    if (name?.text === 'ALL') {
      this.at++;
      this.isPlural = true;
      return (items) => items;
    }
    let position = 0;
    if (step && (!name || name.core === 'integer')) {
      this.at++;
      const bound = step.bind();
      const value = bound.kind === 'literal' ? bound.value : undefined;
      if (value?.kind === 'unknown') this.isLost = true;
      else if (isScalar(value) && /^\d+$/.test(value.text)) position = Number(value.text);
      else this.refuse(step.node, 'An index must be ALL, or a whole number from 0 that is known before anything runs.');
    }
    return (items) => items.slice(position, position + 1);
  }

  private endingAt({ node, name }: Extract<Stop, { kind: 'capability' }>): Link[] {
    const scope = node.entity.scope.role === 'inventory' ? this.scope : node.entity.scope;
    const incoming = cached(this.site.context.bindingCache.incoming, scope, () => {
      const sources = [...scope.nodes.values()].flatMap(({ selects, instances }) => (selects ? [] : instances));
      return groupBy(
        sources.flatMap((source) => source.choices.map((each) => linkOf(source, each))),
        ({ choice }) => choice.target,
      );
    });
    return incoming.get(node)?.filter(({ choice }) => choice.capability === name) ?? [];
  }

  private nameAt(index: number): Name | undefined {
    const node = this.steps[index]?.node;
    return node?.kind === 'scalar' ? node : undefined;
  }

  private refuse(span: Span, message: string, hint?: string): void {
    this.site.context.report.error(span, 'bad-path', message, hint);
    this.isLost = true;
  }
}

const atNode = (node: Instance, outer?: Instance): Stop => ({ kind: 'node', nodes: outer ? [node, outer] : [node] });
const atLink = (link: Link): Stop => ({ kind: 'relationship', link });
