import { reachable } from '../../graph/order.js';
import { cached } from '../../support/cached.js';
import { counted, listed } from '../../support/words.js';
import type { Filter } from '../../syntax/definitions.js';
import {
  isOpaque,
  linkOf,
  type Choice,
  type Context,
  type Instance,
  type NodeEntity,
  type RequirementUse,
  type TopologyScope,
} from '../context.js';
import { isA } from '../types/hierarchy.js';
import type { CapabilityShape } from '../types/shapes.js';
import { allocate, shortOf } from './allocation.js';
import { criteriaOf, type Search } from './criteria.js';
import { DeclaredValues } from './declared.js';
import { filterTest, firstOf, type FilterTest } from './filters.js';
import { namesItsTargets, type Request } from './requests.js';
import { suitabilityTests, type SuitabilityTest } from './suitability.js';
import { ValueIndex } from './value-index.js';

/** Finds targets for the requirements of one scope: earlier ones first, then in the order of declaration. */
export class Matcher {
  values: DeclaredValues;
  /** The templates that an unnamed target may come from. */
  readonly candidates: readonly NodeEntity[];
  private index: ValueIndex;
  private readonly judgeOf: (use: RequirementUse, source: NodeEntity) => SuitabilityTest;
  private readonly hasOpaque: boolean;
  private readonly pools = new Map<SuitabilityTest | NodeEntity['type'], readonly NodeEntity[]>();
  private readonly firstWithRoom = new WeakMap<readonly Instance[], Map<string, number>>();
  private readonly existingFirst = new Map<readonly NodeEntity[], readonly NodeEntity[]>();
  private readonly requires = new Map<NodeEntity, Set<NodeEntity>>();
  private readonly required = new Set<NodeEntity>();

  constructor(
    private readonly scope: TopologyScope,
    private readonly context: Context,
  ) {
    this.values = new DeclaredValues(context);
    this.index = new ValueIndex();
    this.candidates = [...scope.nodes.values(), ...(context.inventory?.nodes.values() ?? [])].filter(
      (node) => !node.selects,
    );
    this.judgeOf = suitabilityTests(context);
    this.hasOpaque = this.candidates.some(isOpaque);
    for (const node of scope.nodes.values()) for (const { named } of node.uses) if (named) this.note(node, named);
  }

  forgetValues(): void {
    this.values = new DeclaredValues(this.context);
    this.index = new ValueIndex();
  }

  /** The templates whose type suits a requirement. Those that ask for the same share one list. */
  poolOf(use: RequirementUse, source: NodeEntity): readonly NodeEntity[] {
    if (use.named || use.handedDown || use.open) return use.named ? [use.named] : [];
    const suitabilityTest = this.judgeOf(use, source);
    return cached(this.pools, suitabilityTest, () => this.candidates.filter((node) => !suitabilityTest(node).flaw));
  }

  /** Keeps the earlier targets that still match. */
  keep(request: Request, earlier: readonly string[]): void {
    const { use, source } = request;
    if (!use.bounds || earlier.length === 0) return;
    const targets = earlier.flatMap((id) => this.context.instances.get(id) ?? []);
    const inPool = ({ entity }: Instance): boolean =>
      use.named
        ? entity === use.named
        : (entity.scope === this.scope || entity.scope === this.context.inventory) &&
          !this.judgeOf(use, source.entity)(entity).flaw;
    this.take(
      request,
      targets.filter((target) => request.among?.includes(target) ?? inPool(target)),
    );
  }

  /** Adds new targets, and reports if there are too few. */
  fill(request: Request): void {
    const { use, source, choices } = request;
    if (use.handedDown) for (const choice of use.handedDown.choices) choices.push({ ...choice, use });
    if (use.handedDown || use.open) return;
    const pool = this.poolOf(use, source.entity);
    const flaw = use.named && !isOpaque(use.named) && this.judgeOf(use, source.entity)(use.named).flaw;
    if (flaw) {
      const message = `${use.named.label} cannot fulfil the requirement '${use.name}' of ${source.entity.label}: it ${flaw}.`;
      this.context.report.errorUnlessLenient(use.span, 'wrong-target', message);
    }
    const ordered =
      use.demand?.places[0] === 'external' && !use.named
        ? cached(this.existingFirst, pool, () => pool.toSorted((a, b) => Number(isExisting(b)) - Number(isExisting(a))))
        : pool;
    const linkTo: Search['linkTo'] = (target) => ({
      link: linkOf(source, this.choiceOf(request, target)),
      hasChoice: this.judgeOf(use, source.entity)(target.entity).capabilities.length > 1,
    });
    const given = request.among ?? use.named?.instances;
    this.take(request, given ?? this.withRoom(request, this.shortlist(ordered, use.filters, source, linkTo)));
    const test = !given && choices.length < request.max && this.testFor(request, 'verdict');
    if (test) for (const sample of this.index.samplesOf(ordered)) this.objection(request, sample, test);
    if (choices.length < request.min) this.reportShortfall(request);
  }

  /** The instances that a node with the directive `select` stands for. */
  selectedBy({ type, template: { nodeFilter }, first }: NodeEntity): Instance[] {
    const pool = cached(this.pools, type, () => this.candidates.filter((node) => type && isA(node.type, type)));
    const shortlist = [...this.shortlist(pool, nodeFilter ? [nodeFilter] : [], first)];
    if (!nodeFilter) return shortlist;
    const test = filterTest(first, this.values, this.context, 'verdict');
    for (const sample of this.index.samplesOf(pool)) test(nodeFilter, sample);
    return shortlist.filter((instance) => !test(nodeFilter, instance));
  }

  private shortlist(
    pool: readonly NodeEntity[],
    filters: readonly Filter[],
    asker: Instance,
    linkTo?: Search['linkTo'],
  ): Iterable<Instance> {
    const { values, context } = this;
    return this.index.shortlist(pool, criteriaOf(filters, { asker, values, context, linkTo }));
  }

  /** Targets fill up in their order and never empty, so a search starts where the last for as much left off. */
  private *withRoom(request: Request, targets: Iterable<Instance>): Iterable<Instance> {
    if (!Array.isArray(targets) || !request.use.bounds) return yield* targets;
    const list = targets as readonly Instance[];
    const starts = cached(this.firstWithRoom, list, () => new Map());
    const amounts = JSON.stringify(request.allocation.map(({ property, amount }) => [property, amount]));
    let start = starts.get(amounts) ?? 0;
    while (start < list.length && this.whyFull(request, list[start]!)) starts.set(amounts, ++start);
    for (let position = start; position < list.length; position++) yield list[position]!;
  }

  /** Counts a choice against its capability's `occurrences`. */
  charge({ use, target, capability }: Choice): void {
    const shape = target.entity.shape.capabilities.get(capability ?? '');
    if (!shape || use.handedDown || capacityOf(target, shape) === Infinity) return;
    if (!hasRoom(target, shape)) {
      const most = counted(capacityOf(target, shape), 'relationship');
      const message = `The capability '${shape.name}' of ${target.entity.label} takes at most ${most}, and '${use.name}' adds another.`;
      this.context.report.errorUnlessLenient(use.span, 'occurrences', message);
    }
    const load = (target.loads ??= new Map<string, number>());
    load.set(shape.name, (load.get(shape.name) ?? 0) + 1);
  }

  private take(request: Request, targets: Iterable<Instance>): void {
    const { use, source, choices, taken } = request;
    if (use.open) return;
    const test = this.testFor(request, 'verdict');
    for (const target of targets) {
      if (choices.length >= request.max) return;
      if ((!namesItsTargets(request) && taken.has(target)) || this.objection(request, target, test)) continue;
      const choice = this.choiceOf(request, target);
      choices.push(choice);
      allocate(request.allocation, target, choice.capability ?? '');
      taken.add(target);
      if (!use.named) this.note(source.entity, target.entity);
      // Hosts are charged once it is known how many instances each of them gets.
      if (!use.hosts) this.charge(choice);
    }
  }

  private choiceOf(request: Request, target: Instance): Choice {
    const { use, source } = request;
    const { capabilities } = this.judgeOf(use, source.entity)(target.entity);
    const capability = capabilities.find((each) => !this.lackIn(request, target, each)) ?? capabilities[0];
    return { use, target, capability: capability?.name };
  }

  private lackIn({ allocation }: Request, target: Instance, capability: CapabilityShape): string | undefined {
    if (!hasRoom(target, capability)) return 'no room';
    const property = shortOf(allocation, target, capability.name, this.values);
    return property && `too little of '${property}'`;
  }

  private whyFull(request: Request, target: Instance): string | undefined {
    const { capabilities } = this.judgeOf(request.use, request.source.entity)(target.entity);
    const lacks = capabilities.map((each) => this.lackIn(request, target, each));
    if (lacks.length === 0 || lacks.includes(undefined)) return undefined;
    return `has ${lacks[0]} left in its capability '${capabilities[0]!.name}'`;
  }

  /** Why an instance of a suitable type will not do, worded to follow its name. */
  private objection(request: Request, target: Instance, test: FilterTest | undefined): string | undefined {
    const { use, source } = request;
    const { entity } = target;
    const miss =
      test && firstOf(use.filters, (filter) => test(filter, target, linkOf(source, this.choiceOf(request, target))));
    if (miss || !use.bounds) return miss;
    if (!use.named && entity === source.entity) return 'is the node itself';
    if (
      use.demand &&
      !use.named &&
      !use.among &&
      !use.demand.places.includes(isExisting(entity) ? 'external' : 'internal')
    )
      return `is not ${use.demand.places.join(' or ')}`;
    const full = this.whyFull(request, target);
    if (full || use.named) return full;
    const cyclic =
      (use.hosts && !entity.placed) ||
      (this.required.has(source.entity) &&
        reachable([entity], (each) => this.requires.get(each) ?? []).has(source.entity));
    return cyclic ? 'would close a cycle of requirements' : undefined;
  }

  private reportShortfall(request: Request): void {
    const { use, source, choices, min } = request;
    const { report, options } = this.context;
    if (this.hasOpaque && !use.named) return;
    const misses = report.explain(() => this.nearMisses(request)) ?? [];
    const wanted = use.wanted ?? use.types[0]?.name ?? use.capability?.text;
    const demand = counted(min, 'target') + (wanted === undefined ? '' : ` (${wanted})`);
    const supply = choices.length === 0 ? 'no node matches' : `only ${choices.length} can be bound`;
    const reasons = misses.length > 0 ? `: ${listed(misses, '; ')}` : '';
    const message = `The requirement '${use.name}' of ${source.entity.label} needs ${demand}, but ${supply}${reasons}.`;
    const assigned = source.entity.template.requirements.some(({ name }) => name.text === use.name);
    const hint = 'Add a node that matches, give one with --inventory, or pass --allow-dangling.';
    const mayYetBeMet = this.poolOf(use, source.entity).some(({ countUnknown }) => countUnknown);
    if (options.allowDangling || mayYetBeMet) report.warn(use.span, 'unmet-requirement', message);
    else report[assigned ? 'errorUnlessLenient' : 'error'](use.span, 'unmet-requirement', message, hint);
  }

  private nearMisses(request: Request): string[] {
    const { use, source, choices, taken } = request;
    const test = this.testFor(request, 'reason');
    const chosen = new Set([source, ...choices.map(({ target }) => target)]);
    const reasonFor = (target: Instance): string | undefined =>
      taken.has(target) && !namesItsTargets(request) ? 'is bound to it already' : this.objection(request, target, test);
    return (use.named ? [use.named] : this.candidates).flatMap((node) => {
      const { flaw, near } = this.judgeOf(use, source.entity)(node);
      if (flaw && !use.named) return near && node !== source.entity ? [`${node.label} ${flaw}`] : [];
      return node.instances.flatMap((target) => {
        const reason = chosen.has(target) ? undefined : reasonFor(target);
        return reason ? `${node.instances.length > 1 ? `'${target.id}'` : node.label} ${reason}` : [];
      });
    });
  }

  private testFor({ use, source, firstIndex, choices }: Request, wanted: 'verdict' | 'reason'): FilterTest | undefined {
    if (use.filters.length === 0) return undefined;
    return filterTest(source, this.values, this.context, wanted, () => firstIndex + choices.length);
  }

  private note(source: NodeEntity, target: NodeEntity): void {
    cached(this.requires, source, () => new Set()).add(target);
    this.required.add(target);
  }
}

const isExisting = ({ scope }: NodeEntity): boolean => scope.role === 'inventory';

function capacityOf({ entity }: Instance, capability: CapabilityShape): number {
  return entity.capabilities?.get(capability.name)?.capacity ?? capability.capacity;
}

function hasRoom(target: Instance, capability: CapabilityShape): boolean {
  return (target.loads?.get(capability.name) ?? 0) < capacityOf(target, capability);
}
