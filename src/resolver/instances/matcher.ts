import { reachable } from '../../graph/order.js';
import { cached } from '../../support/cached.js';
import { isOpaque } from '../context.js';
import type { Choice, Context, Instance, RequirementUse, NodeEntity, TopologyScope } from '../context.js';

import { counted, listed } from '../../support/words.js';
import type { CapabilityShape } from '../types/shapes.js';
import { DeclaredValues } from './declared.js';
import { constraintReader, filterTest, firstOf, type FilterTest } from './filters.js';
import { suitabilityTests, type SuitabilityTest } from './suitability.js';
import { ValueIndex } from './value-index.js';

/** The search for one requirement of one instance. */
export interface Request {
  readonly source: Instance;
  readonly use: RequirementUse;
  readonly max: number;
  /** The targets of all the needs of this name, which are to be distinct. */
  readonly taken: Set<Instance>;
  readonly choices: Choice[];
}

/** Finds targets for the requirements of one scope: earlier ones first, then in the order of declaration. */
export class Matcher {
  values: DeclaredValues;
  /** The templates that an unnamed target may come from. */
  readonly candidates: readonly NodeEntity[];
  private index: ValueIndex;
  private readonly judgeOf: (use: RequirementUse, source: NodeEntity) => SuitabilityTest;
  private readonly hasOpaque: boolean;
  private readonly pools = new Map<SuitabilityTest, readonly NodeEntity[]>();
  private readonly requires = new Map<NodeEntity, Set<NodeEntity>>();
  private readonly required = new Set<NodeEntity>();

  constructor(
    private readonly scope: TopologyScope,
    private readonly context: Context,
  ) {
    this.values = new DeclaredValues(context);
    this.index = new ValueIndex(this.values);
    this.candidates = [...scope.nodes.values(), ...(context.inventory?.nodes.values() ?? [])].filter(
      (node) => !node.selects,
    );
    this.judgeOf = suitabilityTests(context);
    this.hasOpaque = this.candidates.some(isOpaque);
    for (const node of scope.nodes.values()) for (const { named } of node.uses) if (named) this.note(node, named);
  }

  forgetValues(): void {
    this.values = new DeclaredValues(this.context);
    this.index = new ValueIndex(this.values);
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
    this.take(request, targets.filter(inPool));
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
    const read = !use.named && use.filters.length > 0 && constraintReader(source, this.values, this.context);
    this.take(request, (read && this.index.shortlist(pool, use.filters, read)) || instancesOf(pool));
    const min = use.bounds?.min ?? Math.min(1, use.named?.instances.length ?? 1);
    if (choices.length < min) this.reportShortfall(request, min);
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
      if ((use.bounds && taken.has(target)) || this.objection(request, target, test)) continue;
      const { capabilities } = this.judgeOf(use, source.entity)(target.entity);
      const capability = capabilities.find((each) => hasRoom(target, each)) ?? capabilities[0];
      const choice = { use, target, capability: capability?.name };
      choices.push(choice);
      taken.add(target);
      if (!use.named) this.note(source.entity, target.entity);
      // Hosts are charged once it is known how many instances each of them gets.
      if (!use.hosts) this.charge(choice);
    }
  }

  /** Why an instance of a suitable type will not do, worded to follow its name. */
  private objection({ use, source }: Request, target: Instance, test: FilterTest | undefined): string | undefined {
    const { entity } = target;
    const miss = test && firstOf(use.filters, (filter) => test(filter, target));
    if (miss || !use.bounds) return miss;
    if (!use.named && entity === source.entity) return 'is the node itself';
    const { capabilities } = this.judgeOf(use, source.entity)(entity);
    if (capabilities.length > 0 && !capabilities.some((each) => hasRoom(target, each))) {
      return `has no room left in its capability '${capabilities[0]!.name}'`;
    }
    if (use.named) return undefined;
    const cyclic =
      (use.hosts && !entity.placed) ||
      (this.required.has(source.entity) &&
        reachable([entity], (each) => this.requires.get(each) ?? []).has(source.entity));
    return cyclic ? 'would close a cycle of requirements' : undefined;
  }

  private reportShortfall(request: Request, min: number): void {
    const { use, source, choices } = request;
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
      taken.has(target) && use.bounds ? 'is bound to it already' : this.objection(request, target, test);
    return (use.named ? [use.named] : this.candidates).flatMap((node) => {
      const { flaw, near } = this.judgeOf(use, source.entity)(node);
      if (flaw && !use.named) return near && node !== source.entity ? [`${node.label} ${flaw}`] : [];
      return node.instances.flatMap((target) => {
        const reason = chosen.has(target) ? undefined : reasonFor(target);
        return reason ? `${node.instances.length > 1 ? `'${target.id}'` : node.label} ${reason}` : [];
      });
    });
  }

  private testFor({ use, source }: Request, wanted: 'verdict' | 'reason'): FilterTest | undefined {
    if (use.filters.length === 0) return undefined;
    return filterTest(constraintReader(source, this.values, this.context), this.values, this.context, wanted);
  }

  private note(source: NodeEntity, target: NodeEntity): void {
    cached(this.requires, source, () => new Set()).add(target);
    this.required.add(target);
  }
}

function* instancesOf(nodes: readonly NodeEntity[]): Iterable<Instance> {
  for (const node of nodes) yield* node.instances;
}

function capacityOf({ entity }: Instance, capability: CapabilityShape): number {
  return entity.capabilities?.get(capability.name)?.capacity ?? capability.capacity;
}

function hasRoom(target: Instance, capability: CapabilityShape): boolean {
  return (target.loads?.get(capability.name) ?? 0) < capacityOf(target, capability);
}
