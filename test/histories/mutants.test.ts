// Each rule that the histories hold the product to is shown to fail once the source is broken on purpose.
import { expect, test } from 'vitest';
import { loadSearch } from './bundle.js';
import type { Drawn } from './history.js';
import type { NodeModel } from './model.js';

const ADOPTS = '        planned: undefined,';
const DELETES = 'undoSteps(record, lifecycle.DELETE, undeploying)),';

/** Few histories replace a node of this kind while another stays bound to it. */
const replacesBoundTarget =
  (isOfKind: (node: NodeModel) => boolean) =>
  ({ model: { nodes }, steps }: Drawn) =>
    nodes
      .filter(isOfKind)
      .some(
        ({ number }) =>
          nodes.some(({ present, links }) => present && links[number] === 'Bound') &&
          steps[1]!.edits.some((edit) => edit.kind === 'size' && edit.number === number),
      );

/** Few have a guest on a machine. */
const withMachine =
  (does: (step: Drawn['steps'][number], machine: number) => boolean) =>
  ({ model: { nodes }, steps }: Drawn) =>
    nodes.some(({ present, host }) => present && nodes[host ?? -1]?.form === 'machine' && does(steps[1]!, host!));
const movesMachine = withMachine(({ edits }, number) =>
  edits.some((edit) => edit.kind === 'label' && edit.number === number),
);

/** The histories worth trying, for the rules and files that few reach. */
const SUITED: Record<string, (drawn: Drawn) => boolean> = {
  'torn down where built': movesMachine,
  'planner/former-addresses.ts': movesMachine,
  // Only a node of an even number gives the same url again.
  'only if it differs': ({ model: { nodes }, steps: [first, second] }) =>
    !first!.trouble &&
    second!.command === 'update' &&
    nodes.some(({ reads, mutable }) => reads === 0 && !mutable) &&
    second!.edits.some((edit) => edit.kind === 'size' && edit.number === 0),
  'value first': ({ model: { nodes }, steps: [, second] }) =>
    second!.edits.some((edit) => edit.kind === 'label' && nodes[edit.number]?.reads === 0),
  'host key': withMachine(({ command }) => command === 'rekey'),
  'bound first': replacesBoundTarget(({ createsFirst }) => createsFirst),
  'batch bound': replacesBoundTarget(({ batch, count }) => batch === 1 && count > 1),
  protected: ({ steps }) => steps[1]!.command === 'protect',
};

test.each([
  ['untouched', 'records/transitions.ts', ADOPTS, `${ADOPTS} reported: kind === 'keep' ? [] : record.reported,`],
  ['plans settle', 'planner/tasks/steps.ts', ', adoptFrom(decision)];', ', ...(epoch ? [] : [adoptFrom(decision)])];'],
  ['no surprises', 'planner/list-changes.ts', "action === 'keep'", "action === 'keep' || action === 'update'"],
  ['nothing is lost', 'planner/tasks/steps.ts', "record.stage === 'initial' ? []", '!record.wasStarted ? []'],
  ['exit 0 means done', 'executor/execute.ts', 'this.failures.push(failure);', ''],
  ['advice works', 'engine/advice.ts', "then run 'opera update", "then run 'opera deploy"],
  ['a plan hides nothing', 'engine/apply-plan.ts', '= recordedForInstances(records, planned)', '= []'],
  ['a plan hides nothing', 'planner/decide/refusals.ts', "onImmutable !== 'ignore'", 'false'],
  ['the world follows', 'planner/compare/properties.ts', 'field.counts ?', "field.name === 'label' ?"],
  ['immutable', 'planner/compare/instance.ts', 'difference.immutable || !inPlace', '!inPlace'],
  ['order', 'planner/tasks/edges.ts', '  requirementsComeUpFirst,', ''],
  ['deleted once', 'planner/tasks/steps.ts', DELETES, `${DELETES} ...${DELETES.replace('))', ')')}`],
  ['batch', 'planner/rollout/batched-templates.ts', 'sizes.set(name, most)', 'sizes.set(name, most + 1)'],
  ['batch bound', 'planner/tasks/follow.ts', 'planning.isFollowed(binding)),\n    ({', 'false),\n    ({'],
  ['create first', 'planner/rollout/turns.ts', 'batch === undefined ? LAST : endOfBatch(batch)', 'AT_ONCE'],
  ['checked first', 'planner/tasks/steps.ts', '? [] : checkSteps(spec))', "? [] : [advance(spec.id, 'started')])"],
  [
    'bound first',
    'planner/tasks/bring-up.ts',
    'relationships.filter(isBinding).map(',
    'relationships.filter((it) => isBinding(it) && !this.planning.superseded.has(it.spec.id)).map(',
  ],
  ['protected', 'planner/decide/refusals.ts', 'isProtected(records.get(id)?.spec) && !isSetAside(id)', 'false'],
  ['ephemeral input', 'executor/ephemeral.ts', 'this.values.get(name) ?? fallback', 'fallback'],
  ['only if it differs', 'planner/decide/planned-view.ts', 'moved ? now.value :', 'moved ? undefined :'],
  [
    'value first',
    'executor/run-views.ts',
    'this.assumed : stored.get(id)',
    'this.assumed : this.assumed ? undefined : stored.get(id)',
  ],
  ['torn down where built', 'executor/request.ts', 'formerAddressFor(call, writer.records) ?? ', ''],
  ['host key', 'executor/request.ts', "knownHosts: record.knownHosts ?? ''", "knownHosts: ''"],
  ['a plan hides nothing', 'planner/former-addresses.ts', 'if (!going.has(id))', 'if (false)'],
  ['secrets', 'secrets/known-secrets.ts', "part.sensitive && part.kind !== 'unknown'", 'false'],
])('"%s" is broken by a fault in %s', async (rule, file, from, to) => {
  const search = await loadSearch({ file, from, to });
  const suits = SUITED[rule] ?? SUITED[file];
  expect((await search({ runs: 300, seed: 1, rule, suits }))?.split('\n').at(-1)).toMatch(new RegExp(`^${rule}: `));
});
