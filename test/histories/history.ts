// One user's history: edits and commands, with failures and kills, held against the six promises.
import fc from 'fast-check';
import { notify } from '../../src/commands/notify.js';
import { previewRollback, rollback } from '../../src/commands/rollback.js';
import { runOperation } from '../../src/commands/run.js';
import { update } from '../../src/commands/update.js';
import type { InstanceRecord } from '../../src/records/record.js';
import { OperaError, toPlain, type ChangeReport, type PlanReport } from '../../src/index.js';
import { withRig, type Rig } from '../planner/rig.js';
import { dyingAt } from '../storage/dying-store.js';
import { Machines } from './machines.js';
import {
  countOf,
  editArbitrary,
  edited,
  machines,
  modelArbitrary,
  nameOf,
  oneIn,
  slot,
  wanted,
  type Model,
  type NodeModel,
} from './model.js';
import { checkRecords, checkWorld } from './settled.js';
import { filesOf } from './template.js';
import { Watch } from './watch.js';
import { Broken, World, demand, indexOf } from './world.js';

const COMMANDS = [
  ...([
    'update',
    'update',
    'update',
    'update',
    'update',
    'saved',
    'resume',
    'replace',
    'target',
    'target-one',
    'exclude',
  ] as const),
  ...([
    'warn',
    'error',
    'rollback',
    'undeploy',
    'undeploy-one',
    'drift',
    'move',
    'vanish',
    'accept',
    'import',
    'run',
    'notify',
    'respell',
    'protect',
    'rekey',
  ] as const),
];

const stepArbitrary = fc.record({
  edits: fc.array(editArbitrary, { maxLength: 3 }),
  command: fc.constantFrom(...COMMANDS),
  subject: slot,
  /** An operation fails before or after it has had its effect, or the process dies at one of its writes. */
  trouble: fc.option(
    fc.record({ kind: fc.constantFrom('before', 'after', 'kill'), at: fc.oneof(fc.nat(7), fc.nat(24)) }),
    { freq: 2 },
  ),
  workers: fc.constantFrom(1, 3),
  keepGoing: oneIn(4),
  followsAdvice: oneIn(3),
});

type Step = typeof stepArbitrary extends fc.Arbitrary<infer Shape> ? Shape : never;

interface Command {
  /** Without it, the run is held to the plan that it announces. */
  plan?(): Promise<PlanReport>;
  run(): Promise<unknown>;
  /** Once it has succeeded, nothing is left pending. */
  isWhole?: boolean;
  /** It does not work from the model on disk. */
  isBlind?: boolean;
}

/** Refusals that a random template may earn. Each must come before anything runs. */
const REFUSALS = [
  'immutable',
  'cannot-hold',
  'cannot-create-first',
  'retained',
  'unknown-run',
  'unknown-node',
  'no-state',
  'not-deployed',
  'cannot-import',
];
const CALM: Step = {
  edits: [],
  command: 'update',
  subject: 0,
  trouble: null,
  workers: 1,
  keepGoing: false,
  followsAdvice: false,
};

const describe = ({ action, id, conditional, createBeforeDestroy, incidental }: ChangeReport) =>
  incidental ? [] : `${action}${conditional ? '?' : ''}${createBeforeDestroy ? '+' : ''}:${id}`;

class History {
  private readonly world = new World();
  private readonly machines: Machines;
  private model!: Model;
  /** The last command left the world as the model wants it. */
  private isSettled = false;
  /** Every step so far was a plain update that succeeded. */
  private isSpotless = true;
  private runs = 0;

  constructor(
    private readonly rig: Rig,
    private readonly log: (line: string) => void,
  ) {
    this.machines = new Machines(rig, this.world);
  }

  use(model: Model) {
    this.model = model;
    for (const [name, text] of Object.entries(filesOf(model))) this.rig.write(name, text);
  }

  private get template() {
    const inventory = this.model.nodes.some(({ form }) => form === 'external')
      ? `${this.rig.folder}/inventory.yaml`
      : undefined;
    return { inventory, inputs: { secret: `hunter2-${this.model.secret}` } };
  }

  async take(step: Step) {
    this.rig.env.OPERA_INPUT_key = this.world.key = `ephemeral-${++this.runs}`;
    if (this.isSettled) await this.aside(step);
    this.use(step.edits.reduce(edited, this.model));
    if (step.command === 'import') await this.importRetained();
    this.isSpotless &&= ['update', 'saved', 'replace'].includes(step.command);
    await this.carryOut(this.commandFor(step), step);
    const stored = JSON.stringify([...this.rig.store.documents]);
    demand(!stored.includes('ephemeral-'), 'ephemeral input', 'it is in the state');
  }

  /** What happens to a settled deployment before the step's update. */
  private async aside({ command, subject, edits }: Step) {
    const { rig, world } = this;
    if (command === 'respell') {
      this.use(edited(this.model, { kind: 'spelling' }));
      checkRecords(await rig.plan(this.template), 'a respelling');
    }
    const node = wanted(this.model)
      .filter(({ form }) => form === 'plain')
      .at(subject % 2 ? -1 : 0);
    const thing = world.existing(node?.number).at(-1);
    if (!node || !thing) return;
    rig.behave = (performed) => world.perform(performed);
    if (command === 'run') await runOperation({ ...rig.common, node: nameOf(node), operation: 'Manage.poke' });
    if (command === 'notify') await notify({ ...rig.common, trigger: 'poke' });
    if (command === 'rekey') await this.machines.changeKey(this.model);
    if (['run', 'notify', 'rekey'].includes(command))
      checkRecords(await rig.plan(this.template), 'what an operation wrote');
    if (command === 'accept' && edits.length === 0) {
      this.use(edited(this.model, { kind: 'size', number: node.number }));
      for (const each of world.existing(node.number)) each.size = 1 - each.size;
      await rig.accept([nameOf(node)], this.template);
      this.machines.forget(world.existing(node.number));
      checkRecords(await rig.plan(this.template), 'state accept');
    }
    if (command === 'accept' && edits.length > 0) await this.machines.acceptMoves(this.model, this.template);
    if (command === 'protect') await this.tryProtecting(node, edits);
    if (command === 'drift' && node.mutable) thing.label = 100 + this.runs;
    if (command === 'move') thing.url = `moved-${this.runs}`;
    if (command === 'vanish' && !this.model.nodes.some(({ host }) => host === node.number)) world.vanish(thing);
    if (['drift', 'move', 'vanish'].includes(command)) {
      await rig.refresh();
      demand((await rig.refresh()).changes.length === 0, 'plans settle', 'a second refresh found something');
    }
    this.log(`${command} on ${thing.token}: ${rig.ran()}`);
  }

  /** A mark is recorded, refuses just the plans that destroy its node, and is lifted. The state is then put back. */
  private async tryProtecting({ number }: NodeModel, edits: Step['edits']) {
    const { rig, model } = this;
    const [documents, blobs] = [new Map(rig.store.documents), new Map(rig.store.blobs)];
    const planEdits = () => {
      this.use(edits.reduce(edited, model));
      return rig.plan(this.template).catch((thrown: OperaError) => thrown);
    };
    const unprotected = await planEdits();
    const isOwn = ({ id, renamedFrom = id }: ChangeReport) => new RegExp(`^[nr]${number}_\\d$`).test(renamedFrom);
    this.use({ ...model, protects: number });
    await rig.update(this.template);
    const guarded = await planEdits();
    if (!(unprotected instanceof OperaError)) {
      const destroys = unprotected.changes.some((it) => isOwn(it) && ['delete', 'replace'].includes(it.action));
      const isRefused = guarded instanceof OperaError && guarded.diagnostics.some(({ code }) => code === 'protected');
      demand(destroys === isRefused, 'protected', `a plan that ${destroys ? 'destroys' : 'keeps'} it was not told so`);
    }
    this.use(model);
    demand((await rig.plan(this.template)).recorded?.length, 'a plan hides nothing', 'protection is lifted unseen');
    rig.store.documents.clear();
    for (const [key, text] of documents) rig.store.documents.set(key, text);
    for (const [name, content] of blobs) rig.store.blobs.set(name, content);
  }

  private async importRetained() {
    const { rig, world, model } = this;
    const thing = [...world.things.values()].find(({ fate, running }) => fate === 'retained' && running);
    const node = model.nodes[thing?.number ?? -1];
    if (!thing || !node?.present || thing.index >= countOf(model, node)) return;
    Object.assign(thing, {
      fate: 'exists',
      size: node.size,
      label: node.label,
      appliedLabel: node.label,
      playbook: undefined,
      peer: undefined,
    });
    thing.secret = node.readsSecret ? this.template.inputs.secret : undefined;
    rig.behave = (performed) => world.perform(performed);
    const options = { ...this.template, attributes: { token: thing.token }, bind: true };
    await rig.import(`${nameOf(node)}_${thing.index}`, options).catch((thrown) => {
      this.expectRefusal(thrown);
      thing.fate = 'retained';
    });
    Object.assign(thing, thing.fate === 'exists' && { generation: 1 });
    this.log(`import ${thing.token}, which ${thing.fate}: ${rig.ran()}`);
  }

  private commandFor({ command, subject, workers, keepGoing }: Step): Command {
    const { rig, template } = this;
    const nodes = [...wanted(this.model), ...machines(this.model)];
    const name = nameOf(nodes[subject % nodes.length]!);
    const how = { workers, keepGoing };
    const updating = (steering: object, isWhole = false): Command => ({
      run: () => rig.update({ ...template, ...steering, ...how }),
      isWhole,
    });
    const undeploying = (targets?: string[]): Command => ({
      run: () => rig.undeploy({ targets, resume: true, ...how }),
      isBlind: true,
    });
    const planFile = `${rig.folder}/saved.plan`;
    switch (command) {
      case 'saved':
        return {
          plan: () => rig.plan({ ...template, out: planFile }),
          run: () => update({ ...rig.common, planFile, ...how }),
          isWhole: true,
        };
      case 'resume':
        return { run: () => rig.deploy({ ...template, resume: true, ...how }) };
      case 'replace':
        return updating({ replace: [name] }, true);
      case 'target':
      case 'target-one':
        return updating({ targets: [command === 'target' ? name : `${name}_0`] });
      case 'exclude':
        return updating({ exclude: [name] });
      case 'warn':
      case 'error':
        return updating({ onImmutable: command });
      case 'rollback':
        return {
          plan: () => previewRollback(rig.common),
          run: () => rollback({ ...rig.common, workers }),
          isBlind: true,
        };
      case 'undeploy':
        return undeploying();
      case 'undeploy-one':
        return undeploying([name]);
      default:
        return updating({}, true);
    }
  }

  private expectRefusal(thrown: unknown) {
    if (!(thrown instanceof OperaError)) throw thrown;
    const errors = thrown.diagnostics.filter(({ severity }) => severity === 'error');
    demand(
      errors.every(({ code }) => REFUSALS.includes(code)),
      'exit 0 means done',
      `it was refused: ${thrown.message}`,
    );
    this.log(`  refused: ${thrown.message}`);
  }

  private async carryOut(command: Command, step: Step) {
    const { rig } = this;
    this.log(`${step.command} ${JSON.stringify({ ...step, command: undefined })}`);
    this.isSettled = false;
    const previewed = await command.plan?.().catch((thrown) => this.expectRefusal(thrown));
    if (command.plan && !previewed) return;

    const before = new Map(rig.store.documents);
    const { thrown, hadTrouble, started, shown } = await this.watched(command, previewed ?? undefined, step);
    demand(!JSON.stringify(shown).includes('hunter2'), 'secrets', 'the plan shows one');
    if (thrown instanceof Broken) throw thrown;
    this.noteRetained(shown);
    this.checkUntouched(shown, before);
    if (thrown && !hadTrouble) {
      this.expectRefusal(thrown);
      demand(started === 0, 'no surprises', 'it was refused after something had run');
    }
    if (!thrown && command.isWhole) await this.checkSettled(shown);
    if (!thrown && shown.steps)
      demand(
        !(await rig.plan(this.template).catch(() => undefined))?.steps,
        'plans settle',
        'a finished workflow has steps left',
      );
    if (!thrown && step.command === 'warn') await this.checkPendingIsNamed();
    const advice = thrown instanceof OperaError && hadTrouble ? thrown.diagnostics.at(-1)!.hint : undefined;
    if (advice && step.followsAdvice) await this.follow(advice, command, shown);
  }

  private async watched(command: Command, previewed: PlanReport | undefined, { trouble, workers }: Step) {
    const { rig, world } = this;
    const up = new Set(this.records().flatMap(({ stage, token }) => (stage === 'started' ? token : [])));
    const serving = new Set(world.existing().filter(({ token }) => up.has(token)));
    this.machines.noteServing(serving);
    const watchFor = (plan: PlanReport) =>
      new Watch(world, serving, plan, command.isBlind ? undefined : this.model, this.isSpotless);
    let watch = watchFor(previewed ?? { changes: [], warnings: [] });
    rig.onPlan = (plan) => {
      this.log(`  plan: ${plan.changes.flatMap(describe).join(' ')}`);
      if (!previewed) watch = watchFor(plan);
    };
    const effects: string[] = [];
    let [started, hadTrouble, broken] = [0, false, undefined as unknown];
    rig.behave = (performed) => {
      const fails = trouble?.kind !== 'kill' && started === trouble?.at;
      started++;
      hadTrouble ||= fails;
      let stats;
      try {
        watch.before(performed);
        if (!fails || trouble.kind === 'after') stats = world.perform(performed);
        this.machines.noteOperation(performed, world.thingOf(performed));
      } catch (thrown) {
        broken ??= thrown;
      }
      const token = (performed.inputs.token ??
        [...world.things.values()].findLast(
          ({ number, index }) => number === performed.inputs.number && index === indexOf(performed.instance),
        )?.token) as string;
      effects.push(`${performed.operation} ${token}`);
      this.log(
        `    ${performed.operation} ${performed.instance} ${token ?? Object.values(performed.inputs).join(' ')}${fails ? ' fails' : ''}`,
      );
      if (fails) world.inFlight.add(effects.at(-1)!);
      if (fails) throw new Error('told to fail');
      return stats;
    };
    let died = false;
    if (trouble?.kind === 'kill') rig.openStore = async () => dyingAt(rig.store, trouble.at, () => (died = true));
    const thrown = await command.run().then(
      () => undefined,
      (failure: unknown) => failure,
    );
    rig.openStore = async () => rig.store;
    rig.ran();
    if (died) for (const effect of effects.slice(-workers)) world.inFlight.add(effect);
    if (died) this.log('    killed');
    this.isSpotless &&= !thrown;
    const hasRetries = this.model.nodes.some(({ retries }) => retries);
    if (!broken)
      demand(thrown || !(died || (hadTrouble && !hasRetries)), 'exit 0 means done', 'a run with a failure succeeded');
    if (!broken && thrown && !(thrown instanceof OperaError) && !died) throw thrown;
    return { thrown: broken ?? thrown, hadTrouble: hadTrouble || died, started, shown: watch.shown };
  }

  /** What the plan forgets, and the state no longer has, leaves our care. */
  private noteRetained({ changes }: PlanReport) {
    const records = this.records();
    for (const { id } of changes.filter(({ action }) => action === 'forget')) {
      if (records.some((record) => record.id === id && record.stage !== 'initial')) continue;
      const [thing] = this.world
        .existing(Number(/\d/.exec(id)![0]), indexOf(id))
        .filter(({ token }) => !records.some((record) => record.token === token));
      if (thing) thing.fate = 'retained';
    }
  }

  private records() {
    const stored = [...this.rig.store.documents].filter(([key]) => key.startsWith('records/'));
    return stored.map(([, text]) => {
      const { spec, stage, reported } = JSON.parse(text).data as InstanceRecord;
      return { id: spec.id, stage, token: toPlain(reported.find(({ name }) => name === 'token')?.value) };
    });
  }

  private checkUntouched({ changes, recorded = [], steps = [] }: PlanReport, before: ReadonlyMap<string, string>) {
    const named = new Set([
      ...changes.flatMap(({ id, renamedFrom }) => [id, renamedFrom]),
      ...recorded.map(({ id }) => id),
    ]);
    const { documents } = this.rig.store;
    for (const [key, text] of steps.length > 0 ? [] : before) {
      const id = key.slice(key.indexOf('/') + 1);
      // A substituted node shows the attributes of the node inside it.
      if (!key.startsWith('records/') || [...named].some((other) => other?.startsWith(id))) continue;
      const [old, now] = [JSON.parse(text).data, JSON.parse(documents.get(key) ?? '{}').data];
      if (old.stage !== 'started' || old.failed || old.spec.role !== 'managed' || id.includes('@')) continue;
      demand(
        documents.get(`instances/${id}`) === before.get(`instances/${id}`),
        'untouched',
        `the file of ${id} changed`,
      );
      const declared = ({ spec }: typeof old) =>
        JSON.stringify([spec.metadata, spec.operations.map(({ primary }: typeof old) => primary.digest).sort()]);
      demand(declared(old) === declared(now), 'a plan hides nothing', `${id} took an edit that the plan did not show`);
    }
  }

  private async checkSettled(shown: PlanReport) {
    const next = await this.rig.plan(this.template);
    checkRecords(next, 'a successful run');
    checkWorld(this.world, this.model, [...shown.warnings, ...next.warnings], (id) => this.rig.attribute(id, 'token'));
    this.machines.checkMovesAreNamed(this.model, next.warnings);
    this.isSettled = true;
  }

  private async checkPendingIsNamed() {
    const { warnings } = await this.rig.plan({ ...this.template, onImmutable: 'warn' });
    for (const node of wanted(this.model)) {
      const differing = this.world
        .existing(node.number)
        .filter(({ size, index }) => size !== node.size && index < countOf(this.model, node));
      for (const { index } of differing) {
        const isNamed = warnings.some(({ message }) => message.includes(`${nameOf(node)}_${index}`));
        demand(
          isNamed,
          'a plan hides nothing',
          `no warning says that the size of ${nameOf(node)}_${index} stays pending`,
        );
      }
    }
  }

  /** Runs the command that a failure names, as written. It must succeed, and do no more than the failed one was asked to. */
  private async follow(advice: string, failed: Command, asked: PlanReport) {
    const { rig } = this;
    const [name, ...words] = /'opera ([^']*)'/.exec(advice)![1]!.split(' ');
    const flag = (long: string) => words.filter((_, at) => words[at - 1] === long);
    const steering = {
      targets: flag('--target'),
      exclude: flag('--exclude'),
      onImmutable: flag('--on-immutable')[0] as never,
    };
    const planFile = flag('--out')[0];
    const run = {
      update: () => update({ ...rig.common, ...steering }),
      plan: () =>
        rig.plan({ ...steering, template: undefined, out: planFile }).then(() => update({ ...rig.common, planFile })),
      deploy: () => rig.deploy({ template: undefined, resume: words.includes('--resume') }),
      undeploy: () => rig.undeploy({ ...steering, resume: words.includes('--resume') }),
      rollback: () => rollback({ ...rig.common, run: Number(words[0]) }),
    }[name!]!;
    this.log(`  following: ${name} ${words.join(' ')}`);
    const { thrown } = await this.watched({ ...failed, run }, asked, CALM);
    if (thrown instanceof Broken) throw thrown;
    this.noteRetained(asked);
    demand(!thrown, 'advice works', `'opera ${name} ${words.join(' ')}' failed: ${(thrown as Error)?.message}`);
    if (failed.isWhole) await this.checkSettled(asked);
  }

  async finish() {
    await this.take({ ...CALM, command: 'undeploy' });
    const left = this.world.existing().map(({ token }) => token);
    demand(
      left.length + this.world.bindings.size === 0,
      'nothing is lost',
      `an undeploy left ${[...left, ...this.world.bindings].join(', ')}`,
    );
    this.machines.checkKeysAreForgotten();
  }
}

export const historyArbitrary = fc.record({
  model: modelArbitrary,
  steps: fc.array(stepArbitrary, { minLength: 2, maxLength: 5 }),
});

export type Drawn = typeof historyArbitrary extends fc.Arbitrary<infer Shape> ? Shape : never;

/** Rejects if a promise is broken. `log` is told of each command, plan and operation. */
export function live({ model, steps: [first, ...rest] }: Drawn, log: (line: string) => void = () => {}) {
  return withRig(async (rig) => {
    const history = new History(rig, log);
    history.use(model);
    await history.take({
      ...first!,
      edits: [],
      command: 'update',
      followsAdvice: first!.keepGoing || first!.followsAdvice,
    });
    for (const step of rest) await history.take(step);
    await history.finish();
  });
}
