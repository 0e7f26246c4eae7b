// What must hold once a command has left nothing pending.
import type { Diagnostic, PlanReport } from '../../src/index.js';
import { countOf, isBuilt, nameOf, wanted, type Model, type NodeModel } from './model.js';
import { demand, type Thing, type World } from './world.js';

export function checkRecords({ changes, recorded, steps }: PlanReport, after: string) {
  const left = [...changes, ...(recorded ?? [])].map(
    (it) => `${it.id} ${JSON.stringify('reasons' in it ? it.reasons : it.fields)}`,
  );
  demand(
    left.length === 0 && !steps,
    'plans settle',
    `after ${after} the plan has ${left.join(', ')}${JSON.stringify(steps ?? '')}`,
  );
}

export function checkWorld(
  world: World,
  model: Model,
  warnings: readonly Diagnostic[],
  tokenOf: (id: string) => unknown,
) {
  const instances = wanted(model).flatMap((node) => world.existing(node.number).map((thing) => ({ node, thing })));
  demand(
    instances.length === world.existing().length,
    'the world follows',
    'a node that left the template still exists',
  );
  for (const node of wanted(model)) {
    const count = world.existing(node.number).length;
    demand(count === countOf(model, node), 'the world follows', `${nameOf(node)} has ${count} instances`);
  }
  for (const { node, thing } of instances) {
    const id = `${nameOf(node)}_${thing.index}`;
    const same = (what: string, is: unknown, should: unknown) =>
      demand(is === should, 'the world follows', `the ${what} of ${id} is ${is}, not ${should}`);
    same('state', thing.running, true);
    same('size', thing.size, node.size);
    same('secret', thing.secret, node.readsSecret ? `hunter2-${model.secret}` : undefined);
    if (!node.ignoresLabel) same('label', thing.label, node.label);
    if (node.form === 'plain') same('token', tokenOf(id), thing.token);
    const takesEdits = node.onEdit === 'rerun' || (node.onEdit === 'change' && !node.mutable);
    if (takesEdits && thing.playbook !== undefined) same('playbook', thing.playbook, `version-${model.configure}`);
    checkPeer(
      world,
      node,
      thing,
      warnings.some(({ message }) => message.includes(id)),
    );
  }
  const tokensOf = (number: number) =>
    isBuilt(model.nodes[number]!) ? world.existing(number).map(({ token }) => token) : [`existing${number}`];
  const bindings = instances.flatMap(({ node, thing }) =>
    Object.entries(node.links).flatMap(([other, link]) =>
      link === 'Bound' ? tokensOf(+other).map((target) => `${thing.token}>${target}`) : [],
    ),
  );
  const [is, should] = [[...world.bindings].sort().join(), bindings.sort().join()];
  demand(is === should, 'the world follows', `the bindings are ${is}, not ${should}`);
}

/** A reader that was built from a value of the node that it requires has the present value, or a warning says that it has not. */
function checkPeer(world: World, node: NodeModel, thing: Thing, isWarnedOf: boolean) {
  const producers = node.reads !== undefined && node.reads in node.links ? world.existing(node.reads) : [];
  if (producers.length !== 1 || typeof thing.peer !== 'string' || isWarnedOf) return;
  demand(
    thing.peer === producers[0]!.url,
    'a plan hides nothing',
    `${nameOf(node)} was built from ${thing.peer}, which is now ${producers[0]!.url}`,
  );
}
