// Watches one run, operation by operation, for what its plan and its rollout keys forbid.
import type { PlanReport } from '../../src/index.js';
import type { Performed } from '../planner/rig.js';
import { countOf, isBuilt, required, type Model } from './model.js';
import { demand, indexOf, type Thing, type World } from './world.js';

const BRING_UP = [
  'create',
  'configure',
  'start',
  'check',
  'pre_configure_target',
  'post_configure_source',
  'add_target',
  'target_changed',
];
const TEARDOWN = ['stop', 'delete', 'remove_target'];
const ALLOWED: Record<string, string[]> = {
  create: BRING_UP,
  update: [...BRING_UP, 'apply', 'read'],
  replace: [...BRING_UP, ...TEARDOWN, 'apply', 'read'],
  rebind: [...BRING_UP, ...TEARDOWN],
  delete: TEARDOWN,
  forget: [],
  rename: [],
};

export const idOf = (key: string) => key.replace(/@[^-]*$/, '');

export class Watch {
  private readonly boundBefore: string[];
  private readonly touched = new Map<number, Set<number>>();

  /** Without a model, as in a rollback, only the plan is held against the run. */
  constructor(
    private readonly world: World,
    /** What was serving when the run began. */
    private readonly serving: ReadonlySet<Thing>,
    readonly shown: PlanReport,
    private readonly model: Model | undefined,
    /** Each thing was then built from the values that the state holds. */
    private readonly isSpotless: boolean,
  ) {
    this.boundBefore = [...world.bindings];
  }

  before(performed: Performed) {
    const { instance, operation } = performed;
    const { changes, steps = [] } = this.shown;
    const own = changes.filter(({ id }) => id === instance || id === idOf(instance));
    // A generation that is set aside and taken back is shown under the key that it ends with.
    const isShown =
      own.some(({ action }) => ALLOWED[action]!.includes(operation)) || (operation === 'poke' && steps.length > 0);
    demand(isShown, 'no surprises', `the plan did not show ${operation} on ${instance}`);
    if (!this.model) return;
    if (operation === 'create') this.checkRequirements(performed);
    if (operation === 'configure' && this.isSpotless) this.checkValueDiffers(performed);
    if (operation === 'apply' && this.isSpotless) this.checkValueIsThere(performed);
    if (operation === 'stop') this.checkSuccessor(this.world.thingOf(performed), instance);
    if (operation === 'remove_target')
      this.checkSuccessor(
        this.world.things.get(performed.inputs.target as string),
        instance.split('--')[1]!,
        performed,
      );
    if (['stop', 'apply'].includes(operation)) this.checkBatch(performed);
    if (operation === 'stop') this.checkEarlierBatchesAreBound(performed);
  }

  private checkRequirements({ instance, inputs }: Performed) {
    const node = this.model!.nodes[inputs.number as number]!;
    for (const other of required(node)
      .map((number) => this.model!.nodes[number]!)
      .filter(isBuilt)) {
      const index = other.number === node.host && countOf(this.model!, other) > 1 ? undefined : 0;
      const isUp = this.world.existing(other.number, index).some(({ running }) => running);
      demand(isUp, 'order', `${instance} is created while node ${other.number} is down`);
    }
  }

  /** A replacement that hangs on a value alone is made only if that value has changed. */
  private checkValueDiffers({ instance, inputs }: Performed) {
    const { action, conditional, reasons = [] } = this.shown.changes.find(({ id }) => id === instance) ?? {};
    if (action !== 'replace' || !conditional || !reasons.every(({ text }) => text.endsWith('may change'))) return;
    const old = [...this.serving].find(({ number, index }) => number === inputs.number && index === indexOf(instance));
    if (typeof old?.peer !== 'string' || old.token === inputs.token) return;
    demand(old.peer !== inputs.peer, 'only if it differs', `${instance} is replaced, but still reads ${old.peer}`);
  }

  /** An update waits for the node that it reads, unless reads may go round in a circle. */
  private checkValueIsThere({ instance, inputs }: Performed) {
    const { nodes } = this.model!;
    if (nodes[inputs.number as number]!.reads === undefined || nodes.some(({ number, reads = 0 }) => reads > number))
      return;
    const isSet = [inputs.peer].flat().every((value) => typeof value === 'string');
    demand(isSet, 'value first', `${instance} is updated while what it reads is not set`);
  }

  /** Under create-before-destroy, a serving instance is neither unbound nor stopped before its successor is checked and bound. */
  private checkSuccessor(old: Thing | undefined, key: string, unbinding?: Performed) {
    const change = this.shown.changes.find(({ id }) => id === idOf(key));
    if (!old || !this.serving.has(old) || !change?.createBeforeDestroy || change.conditional || !old.isKnown) return;
    if (key !== change.id && this.shown.changes.some(({ id }) => id === key)) return;
    const source = this.world.things.get(unbinding?.inputs.source as string);
    const binding = unbinding && this.shown.changes.find(({ id }) => id === idOf(unbinding.instance));
    const isRebuilt = (id: string) => this.shown.changes.some((other) => other.id === id && other.action !== 'update');
    const sourceId = unbinding?.instance.split('--')[0];
    const sourceGoes = [sourceId!, `${sourceId}@${source?.generation}`].some(isRebuilt);
    if (unbinding && (binding?.action !== 'rebind' || sourceGoes)) return;

    const node = this.model!.nodes[old.number]!;
    // A failed run may have left a successor that is itself replaced.
    const running = this.world
      .existing(old.number, old.index)
      .filter((thing) => thing.generation > old.generation && thing.running);
    const successors = running.filter(({ checked }) => checked || !node.check);
    demand(running.length > 0, 'create first', `${key} goes before its successor runs`);
    demand(successors.length > 0, 'checked first', `${key} goes before its successor has passed`);
    const staysBound =
      source &&
      this.model!.nodes[source.number]!.links[old.number] === 'Bound' &&
      this.boundBefore.includes(`${source.token}>${old.token}`);
    if (staysBound)
      demand(
        successors.some(({ token }) => this.world.bindings.has(`${source.token}>${token}`)),
        'bound first',
        `${key} is unbound before its successor is bound`,
      );
  }

  /** Of the instances that this run has stopped or updated, no more than a batch are not yet serving again. */
  private checkBatch(performed: Performed) {
    const thing = this.world.thingOf(performed);
    const node = thing && this.model!.nodes[thing.number]!;
    const change = this.shown.changes.find(({ id }) => id === performed.instance);
    if (!node?.batch || !this.serving.has(thing!) || (change?.action !== 'replace' && change?.action !== 'update'))
      return;
    // A guest goes with its host's batch, and the plan warns of those that go down together.
    const goesWithHost =
      node.host !== undefined &&
      this.shown.changes.some(({ id }) => id.match(/\d/)![0] === String(node.host) && !id.includes('--'));
    if (goesWithHost || this.warnsOf(change.id, 'down')) return;
    const touched = this.touched.get(node.number) ?? new Set();
    this.touched.set(node.number, touched.add(indexOf(performed.instance)));
    const serves = (index: number) =>
      this.world.existing(node.number, index).some(({ running, checked }) => running && (checked || !node.check));
    const down = [...touched].filter((index) => index === thing!.index || !serves(index));
    demand(down.length <= node.batch, 'batch', `${down.length} instances of node ${node.number} are down at once`);
  }

  private warnsOf(id: string, outage: string) {
    return this.shown.warnings.some(
      ({ code, message }) => code === 'outage' && message.includes(id) && message.includes(outage),
    );
  }

  /** The dependents that stay up are bound to each batch before the next one is stopped. */
  private checkEarlierBatchesAreBound(performed: Performed) {
    const { changes } = this.shown;
    const changeOf = (id: string) => changes.find((change) => change.id === id);
    const numberOf = (id: string) => Number(/\d/.exec(id)![0]);
    const thingsOf = (id: string) => this.world.existing(numberOf(id), indexOf(id));
    const [thing, batch] = [this.world.thingOf(performed), changeOf(performed.instance)?.batch];
    if (!thing || !batch || !this.serving.has(thing)) return;
    const unbound = new Set<string>();
    for (const { id, action, conditional } of changes) {
      const [source, target] = id.split('--') as [string, string?];
      if (!target || conditional || !['create', 'rebind'].includes(action) || id.includes('@')) continue;
      if (numberOf(target) !== thing.number || (changeOf(target)?.batch?.number ?? Infinity) >= batch.number) continue;
      const bound = thingsOf(source).find((it) => this.serving.has(it));
      const stays = bound && (changeOf(source)?.action ?? 'update') === 'update';
      if (!stays || this.model!.nodes[bound.number]!.links[thing.number] !== 'Bound') continue;
      const wasBound = this.boundBefore.includes(`${bound.token}>${thing.token}`);
      const isBound = thingsOf(target).some(({ token }) => this.world.bindings.has(`${bound.token}>${token}`));
      // A guest that needs other batches comes up only after them, which the plan must say.
      if (wasBound && !isBound && !this.warnsOf(target, 'until the rollout has ended')) unbound.add(target);
    }
    // A run that resumes another cuts its batches anew, so a few may now share one with this instance.
    const size = Math.max(1, this.model!.nodes[thing.number]!.batch);
    demand(
      unbound.size < size,
      'batch bound',
      `${performed.instance} is stopped before ${[...unbound].join()} is bound`,
    );
  }
}
