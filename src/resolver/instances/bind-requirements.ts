import { LIMITS } from '../../diagnostics/limits.js';
import { groupBy } from '../../support/group-by.js';
import { counted } from '../../support/words.js';
import { isTosca2 } from '../../syntax/tree.js';
import type { Context, Instance } from '../context.js';
import { Matcher } from './matcher.js';
import { namesItsTargets, requestsOf, type Request } from './requests.js';
import { isHosting } from './requirement-uses.js';

/** Named targets go first, then those that were bound before, so that new choices take only what is left. Optional ones come after all of that. */
export function bindRequirements(
  instances: readonly Instance[],
  matcher: Matcher,
  budget: { choices: number },
  context: Context,
): void {
  const requests = instances.flatMap((source) => requestsOf(source, matcher.values, context));
  const fill = (request: Request): void => {
    matcher.fill(request);
    budget.choices -= request.choices.length;
    if (budget.choices >= 0) return;
    const message = `${request.source.entity.label} takes the topology past the limit of ${LIMITS.relationships} relationships.`;
    context.report.tooLarge(request.use.span, message);
  };
  for (const isOptional of [false, true]) {
    const group = requests.filter(({ use }) => (use.demand?.optional ?? false) === isOptional);
    const choosing = group.filter((request) => !namesItsTargets(request));
    for (const request of group.filter(namesItsTargets)) fill(request);
    for (const request of choosing)
      matcher.keep(request, context.deployed.targetsOf(request.source.id, request.use.name));
    for (const request of choosing) fill(request);
  }

  const position = new Map(matcher.candidates.map((node, index) => [node, index]));
  for (const [source, own] of groupBy(requests, (request) => request.source)) {
    for (const { use, choices } of own) {
      // The order must not depend on which targets were bound before.
      if (!use.demand?.index)
        choices.sort(
          ({ target: a }, { target: b }) => position.get(a.entity)! - position.get(b.entity)! || a.index - b.index,
        );
      for (const choice of choices) source.choices.push(choice);
    }
    if (isTosca2(source.entity.name))
      source.host = source.choices.find(({ use }) => isHosting(use.relationship, use.name, context));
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
  const reported = requests.some(({ use: { open, bounds, named, demand }, choices }) => {
    return open || demand || named?.countUnknown || choices.length < (bounds?.min ?? 0) || (bounds?.max ?? 0) > max;
  });
  if (reported || requests.length > max || (total >= min && total <= max)) return;
  const limit = total < min ? `asks for at least ${min}` : `allows at most ${max}`;
  const message = `The requirement '${use.name}' of ${source.entity.label} binds ${counted(total, 'target')}, but its definition ${limit}.`;
  const severity = total < min && options.allowDangling ? 'warn' : 'errorUnlessLenient';
  report[severity](
    use.span,
    'occurrences',
    message,
    isTosca2(use.span) ? undefined : "Set 'occurrences' on the assignment or on the definition.",
  );
}
