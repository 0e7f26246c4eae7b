import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { PlanReport } from '../../src/engine/plan-report.js';
import { editArbitrary, edited, modelArbitrary, templateOf, type Model } from './random-topology.js';
import { withRig, type Rig } from './rig.js';
import { World, numberOf } from './world.js';

const stepArbitrary = fc.record({
  edits: fc.array(editArbitrary, { maxLength: 3 }),
  command: fc.constantFrom('update', 'update', 'update', 'resume', 'undeploy', 'replace', 'target', 'drift'),
  subject: fc.nat(5),
  failAt: fc.option(fc.nat(12), { freq: 2 }),
  workers: fc.constantFrom(1, 3),
});

type Step = typeof stepArbitrary extends fc.Arbitrary<infer Shape> ? Shape : never;

const BRING_UP = [
  'create',
  'configure',
  'start',
  'pre_configure_target',
  'post_configure_source',
  'add_target',
  'target_changed',
];
const TEARDOWN = ['stop', 'delete', 'remove_target'];
const ALLOWED: Record<string, string[]> = {
  create: BRING_UP,
  update: [...BRING_UP, 'apply', 'read'],
  replace: [...BRING_UP, ...TEARDOWN, 'apply'],
  rebind: [...BRING_UP, ...TEARDOWN],
  delete: TEARDOWN,
  rename: [],
};

class Scenario {
  readonly world = new World();
  /** The nodes of the last update that ran to its end. */
  private settled: Model | undefined;

  constructor(private readonly rig: Rig) {}

  use(model: Model) {
    this.world.model = model;
    this.rig.write('service.yaml', templateOf(model));
  }

  async take(step: Step) {
    const { rig, world } = this;
    // A rename is told from a new node only while the state has the old name.
    const edits = step.edits.filter((edit) => this.settled || !['rename', 'add'].includes(edit.kind));
    const isFresh = (edit: Step['edits'][number]) =>
      edit.kind !== 'add' || !this.settled?.some(({ number }) => number === edit.number);
    const partial = step.command === 'resume' || step.command === 'target';
    if (!partial) this.use(edits.filter(isFresh).reduce(edited, world.model));
    const subject = world.model[step.subject % world.model.length]!;
    if (step.command === 'drift') await this.drift(subject.number);

    const options = {
      workers: step.workers,
      ...(step.command === 'replace' && { replace: [subject.name] }),
      ...(step.command === 'target' && { targets: [subject.name] }),
    };
    const shown = await rig.plan({ ...options, destroy: step.command === 'undeploy' });
    const before = new Map(rig.store.documents);
    const up = new Set([...world.things.values()].filter(({ running }) => running).map(({ number }) => number));
    let count = 0;
    rig.behave = (performed) => {
      if (count++ === step.failAt) throw new Error('told to fail');
      this.checkTeardown(performed, shown, up);
      return world.perform(performed);
    };
    const running =
      step.command === 'undeploy'
        ? rig.undeploy({ ...options, resume: true })
        : step.command === 'resume'
          ? rig.deploy({ ...options, resume: true })
          : rig.update(options);
    const succeeded = await running.then(
      () => true,
      (thrown: Error) => (expect(thrown.message).toContain('told to fail'), false),
    );

    expect(world.violations, 'no operation ran while something it requires was down').toEqual([]);
    const actions = new Map(shown.changes.map((change) => [change.id, change]));
    for (const { instance, operation } of rig.performed.splice(0)) {
      expect(
        ALLOWED[actions.get(instance)?.action ?? 'rename'],
        `the plan showed ${operation} on ${instance}`,
      ).toContain(operation);
    }
    const touched = new Set(shown.changes.flatMap(({ id, renamedFrom }) => [id, renamedFrom]));
    for (const [key, text] of before) {
      const id = key.slice('instances/'.length);
      const wasUp =
        text.includes('"started"') ||
        (id.includes('--') && id.split('--').every((end) => !touched.has(end) && rig.file(end)?.includes('"started"')));
      if (key.startsWith('instances/') && wasUp && !touched.has(id) && this.settled)
        expect(rig.file(id), `untouched ${id} keeps its file`).toBe(text);
    }
    this.settled = succeeded && !partial && step.command !== 'undeploy' ? world.model : undefined;
    if (this.settled) await this.checkSettled();
  }

  /** Unless a replacement is conditional, dependents go down before what they depend on. */
  private checkTeardown(
    { instance, operation }: { instance: string; operation: string },
    shown: PlanReport,
    up: Set<number>,
  ) {
    const node = this.settled?.find(({ number }) => number === numberOf(instance));
    if (!node || operation !== 'stop' || shown.changes.some(({ id, conditional }) => id === instance && conditional))
      return;
    for (const other of Object.keys(node.links).map(Number)) {
      if (up.has(other) && !this.world.thingOf(other)?.running)
        this.world.violations.push(`${instance} stopped after ${other}`);
    }
  }

  private async drift(number: number) {
    const thing = this.world.thingOf(number);
    if (!thing || !this.settled) return;
    if (this.settled.find((node) => node.number === number)?.mutable)
      thing.label = 100 + this.world.things.size + this.drifts++;
    this.rig.behave = (performed) => this.world.perform(performed);
    await this.rig.refresh();
    expect((await this.rig.refresh()).changes, 'a second refresh is empty').toEqual([]);
    this.rig.ran();
  }

  private drifts = 0;

  private async checkSettled() {
    const { world } = this;
    expect((await this.rig.plan()).changes, 'the next plan is empty').toEqual([]);
    for (const node of world.model) {
      const { size, label, running } = world.thingOf(node.number)!;
      expect({ size, label, running }).toEqual({ size: node.size, label: node.label, running: true });
      expect(this.rig.attribute(`${node.name}_0`, 'token')).toBe(world.tokenOf(node.number));
    }
    const wanted = world.model.flatMap(({ number, links }) =>
      Object.entries(links).flatMap(([other, link]) =>
        link === 'Bound' ? [`${world.tokenOf(number)}>${world.tokenOf(+other)}`] : [],
      ),
    );
    expect([...world.bindings].sort()).toEqual(wanted.sort());
  }

  async finish() {
    const calm = { edits: [], subject: 0, failAt: null, workers: 1 };
    await this.take({ ...calm, command: 'undeploy' });
    const deletions = [...this.world.things.values()].map((thing) => thing.deletions);
    expect(deletions, 'everything created is deleted exactly once').toEqual(deletions.map(() => 1));
    expect([...this.world.bindings]).toEqual([]);
  }
}

test('the promises hold over random topologies, edits, failures and resumes', async () => {
  const property = fc.asyncProperty(
    modelArbitrary,
    fc.array(stepArbitrary, { minLength: 2, maxLength: 7 }),
    (model, steps) =>
      withRig(async (rig) => {
        const scenario = new Scenario(rig);
        scenario.use(model);
        await scenario.take({ ...steps[0]!, edits: [], command: 'update' });
        for (const step of steps.slice(1)) await scenario.take(step);
        await scenario.finish();
      }),
  );
  await fc.assert(property, {
    seed: Number(process.env.PROPERTY_SEED ?? 1),
    numRuns: Number(process.env.PROPERTY_RUNS ?? 120),
  });
}, 900_000);
