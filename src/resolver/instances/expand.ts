import { LIMITS } from '../../diagnostics/limits.js';
import { innerPrefix, instanceId } from '../../model/instance-id.js';
import { cached } from '../../support/cached.js';
import { groupBy } from '../../support/group-by.js';
import { counted } from '../../support/words.js';
import type { Context, Instance, NodeEntity, TopologyScope } from '../context.js';
import { renamesOf } from '../specs/steering.js';
import { isA } from '../types/hierarchy.js';
import { DeclaredValues } from './declared.js';
import { DeployedOrder } from './deployed-order.js';
import { constraintReader, filterTest } from './filters.js';
import { Matcher, type Request } from './matcher.js';
import { placeInstances } from './placement.js';
import { requirementUsesOf } from './requirement-uses.js';
import { substitute } from './substitution.js';

/** Creates and binds the instances of a scope and of every topology inside it. Returns all those scopes. */
export function expand(root: TopologyScope, context: Context): TopologyScope[] {
  const scopes = [root];
  const budget = { choices: LIMITS.relationships as number };
  const order = new DeployedOrder(context.options.deployedNodes ?? []);
  for (const scope of scopes) {
    const renames = renamesOf(scope, context);
    order.restore(scope, renames);
    const nodes = [...scope.nodes.values()];
    context.deployed.rename(scope.prefix, renames);
    for (const node of nodes) node.uses = requirementUsesOf(node, context);

    const matcher = new Matcher(scope, context);
    placeInstances(scope, matcher, context);
    // Reads through hosts have answers now.
    matcher.forgetValues();
    for (const node of nodes) if (node.selects) select(node, matcher, context);
    const instances = ownInstances(scope);
    noteRenames(scope, renames, instances);
    bindRequirements(instances, matcher, budget, context);

    const values = new DeclaredValues(context);
    for (const instance of scope.role === 'inventory' ? [] : instances) {
      instance.inner = substitute(instance, values, context);
      if (instance.inner) scopes.push(instance.inner);
    }
  }
  return scopes;
}

export function ownInstances(scope: TopologyScope): Instance[] {
  return [...scope.nodes.values()].flatMap((node) => (node.selects ? [] : node.instances));
}

function select(node: NodeEntity, matcher: Matcher, context: Context): void {
  const { nodeFilter } = node.template;
  const test = filterTest(constraintReader(node.first, matcher.values, context), matcher.values, context, 'verdict');
  node.instances = matcher.candidates
    .filter((candidate) => node.type && isA(candidate.type, node.type))
    .flatMap(({ instances }) => instances)
    .filter((instance) => !nodeFilter || !test(nodeFilter, instance));
  if (node.instances.length > 0 || !node.type) return;
  context.report.warn(
    node.name,
    'nothing-selected',
    `${node.label} selects no node.`,
    'Give existing nodes with --inventory.',
  );
}

function noteRenames(scope: TopologyScope, renames: ReadonlyMap<string, string>, instances: readonly Instance[]): void {
  const formerNames = new Map([...renames].map(([former, name]) => [name, former]));
  const formerOuter = scope.outer?.renamedFrom;
  for (const instance of instances) {
    const name = instance.entity.name.text;
    if (formerOuter === undefined && !formerNames.has(name)) continue;
    const prefix = formerOuter === undefined ? scope.prefix : innerPrefix(formerOuter);
    instance.renamedFrom = instanceId(prefix + (formerNames.get(name) ?? name), instance.index);
  }
}

/** Named targets go first, then those that were bound before, so that new choices take only what is left. */
function bindRequirements(
  instances: readonly Instance[],
  matcher: Matcher,
  budget: { choices: number },
  context: Context,
): void {
  const requestsOf = (source: Instance): Request[] => {
    const taken = new Map<string, Set<Instance>>();
    return source.entity.uses.flatMap((use) =>
      use.hosts
        ? []
        : {
            source,
            use,
            max: use.bounds?.max ?? Infinity,
            taken: cached(taken, use.name, () => new Set()),
            choices: [],
          },
    );
  };
  const requests = instances.flatMap(requestsOf);
  const fill = (request: Request): void => {
    matcher.fill(request);
    budget.choices -= request.choices.length;
    if (budget.choices >= 0) return;
    const message = `${request.source.entity.label} takes the topology past the limit of ${LIMITS.relationships} relationships.`;
    context.report.tooLarge(request.use.span, message);
  };
  const choosing = requests.filter(({ use }) => use.bounds);
  for (const request of requests) if (!request.use.bounds) fill(request);
  for (const request of choosing)
    matcher.keep(request, context.deployed.targetsOf(request.source.id, request.use.name));
  for (const request of choosing) fill(request);

  const position = new Map(matcher.candidates.map((node, index) => [node, index]));
  for (const [source, own] of groupBy(requests, (request) => request.source)) {
    for (const { choices } of own) {
      // The order must not depend on which targets were bound before.
      choices.sort(
        ({ target: a }, { target: b }) => position.get(a.entity)! - position.get(b.entity)! || a.index - b.index,
      );
      for (const choice of choices) source.choices.push(choice);
    }
    if (source.host) {
      const order = new Map(source.entity.uses.map((use, index) => [use, index]));
      source.choices.sort((a, b) => order.get(a.use)! - order.get(b.use)!);
    }
    for (const sameName of groupBy(own, ({ use }) => use.name).values()) checkTotal(sameName, context);
  }
}

/** Checks what the needs of one name add up to against their definition. */
function checkTotal(requests: readonly Request[], { report, options }: Context): void {
  const { use, source } = requests.at(-1)!;
  const { min, max } = use.definition;
  const total = requests.reduce((sum, { choices }) => sum + choices.length, 0);
  const reported = requests.some(({ use: { open, bounds, named }, choices }) => {
    return open || named?.countUnknown || choices.length < (bounds?.min ?? 0) || (bounds?.max ?? 0) > max;
  });
  if (reported || requests.length > max || (total >= min && total <= max)) return;
  const limit = total < min ? `asks for at least ${min}` : `allows at most ${max}`;
  const message = `The requirement '${use.name}' of ${source.entity.label} binds ${counted(total, 'target')}, but its definition ${limit}.`;
  const severity = total < min && options.allowDangling ? 'warn' : 'errorUnlessLenient';
  report[severity](use.span, 'occurrences', message, "Set 'occurrences' on the assignment or on the definition.");
}
