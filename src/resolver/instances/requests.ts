import { LIMITS } from '../../diagnostics/limits.js';
import { groupBy } from '../../support/group-by.js';
import { counted } from '../../support/words.js';
import type { TargetDemand } from '../../syntax/definitions.js';
import { isTosca2, type TreeNode } from '../../syntax/tree.js';
import type { Choice, Context, Instance, RequirementUse } from '../context.js';
import { INTEGER } from '../types/primitives.js';
import type { Bounds } from '../types/shapes.js';
import { allocationOf, type Allocation } from './allocation.js';
import { DeclaredValues } from './declared.js';

/** The search for one requirement of one instance. */
export interface Request extends Bounds {
  readonly source: Instance;
  readonly use: RequirementUse;
  /** The only instances that it may choose from, in order. */
  readonly among?: readonly Instance[];
  readonly allocation: readonly Allocation[];
  /** The `$relationship_index` of its first choice. */
  readonly firstIndex: number;
  /** The targets of all the needs of this name, which are to be distinct. */
  readonly taken: Set<Instance>;
  readonly choices: Choice[];
}

const NONE: readonly never[] = [];

export function plainRequest(source: Instance, use: RequirementUse, taken: Set<Instance>): Request {
  const { min = Math.min(1, use.named?.instances.length ?? 1), max = Infinity } = use.bounds ?? {};
  return { source, use, min, max, among: use.among?.instances, allocation: NONE, firstIndex: 0, taken, choices: [] };
}

/** Whether it leaves the matcher nothing to choose. Such requests go first, and may share a target. */
export function namesItsTargets({ use }: Request): boolean {
  return (
    !use.bounds || (use.demand !== undefined && (use.demand.index !== undefined || use.named?.instances.length === 1))
  );
}

/** All that an instance is to bind besides the hosts that placed it. */
export function requestsOf(source: Instance, values: DeclaredValues, context: Context): Request[] {
  const requests: Request[] = [];
  const lastOfName = new Map<string, Request>();
  for (const use of source.entity.uses.filter(({ hosts }) => !hosts)) {
    const last = lastOfName.get(use.name);
    const plain = plainRequest(source, use, last?.taken ?? new Set());
    const firstIndex = last ? last.firstIndex + (last.use.handedDown?.choices.length ?? last.max) : 0;
    const request = use.demand ? withDemand({ ...plain, firstIndex }, use.demand, values, context) : plain;
    lastOfName.set(use.name, request);
    requests.push(request);
  }
  if (isTosca2(source.entity.name))
    for (const ofName of groupBy(requests, ({ use }) => use.name).values()) checkCounts(ofName, context);
  return requests;
}

function withDemand(request: Request, demand: TargetDemand, values: DeclaredValues, context: Context): Request {
  const { source, use, firstIndex } = request;
  const wholeNumber = (node: TreeNode, what: string, relationshipIndex: number): number | undefined => {
    const label = `the ${what} of the requirement '${use.name}' of ${source.entity.label}`;
    const value = values.value(node, INTEGER, label, source, relationshipIndex);
    if (value?.kind === 'integer' && !value.text.startsWith('-') && !value.sensitive) return Number(value.text);
    if (value?.kind !== 'unknown')
      context.report.error(node, 'instance-count', `${label} must be a whole number from 0, and no secret.`);
    return undefined;
  };
  const count = (demand.count && wholeNumber(demand.count, 'count', firstIndex)) ?? 1;
  if (count > LIMITS.relationships)
    context.report.tooLarge(demand.count, `This count is past the limit of ${LIMITS.relationships} relationships.`);

  const { index } = demand;
  const from = use.among ?? use.named;
  if (index && !from && !use.open)
    context.report.error(index, 'wrong-target', 'Only a node template has instances to pick by index.');
  const indexes =
    index && from && Array.from({ length: count }, (_, at) => wholeNumber(index, 'index', firstIndex + at));
  const isKnown = indexes?.every((each) => each !== undefined);
  return {
    ...request,
    min: demand.optional ? 0 : count,
    max: count,
    among: isKnown ? [...new Set(indexes)].flatMap((each) => from!.instances[each!] ?? []) : request.among,
    allocation: allocationOf(request, demand, values, context),
  };
}

/** The counts of all assignments of one name, and of those that are not optional, must lie in the count_range. */
function checkCounts(requests: readonly Request[], { report }: Context): void {
  if (!requests.every(({ use }) => use.demand)) return;
  const { use, source } = requests.at(-1)!;
  const { min, max } = use.definition;
  const [least, most] = (['min', 'max'] as const).map((bound) =>
    requests.reduce((sum, each) => sum + each[bound], 0),
  ) as [number, number];
  if (least >= min && most <= max) return;
  const flaw =
    most > max
      ? `${counted(most, 'target')}, but its count_range allows at most ${max}`
      : `${counted(least, 'target')} that must be bound, but its count_range asks for at least ${min}`;
  report.error(use.span, 'occurrences', `The requirement '${use.name}' of ${source.entity.label} is assigned ${flaw}.`);
}
