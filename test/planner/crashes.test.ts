// A crash at every write of a run, on both real stores. test/stores kills real processes inside single writes.
import { expect, test } from 'vitest';
import { openStore, type StoreAddress } from '../../src/stores/open.js';
import { onBothStores } from '../storage/both-stores.js';
import { dyingAt } from '../storage/dying-store.js';
import { withRig, type Rig } from './rig.js';
import { needs, props, template } from './template.js';

const WIRED = `{ type: Everything, interfaces: { Configure: { operations: { add_target: { outputs: { mark: [TARGET, note] } } } } } }`;
const nodes = (port: number) => [
  'kept: Plain',
  `db: Full, ${props(`port: ${port}`)}`,
  `app: Mutable, ${needs('db', WIRED)}`,
];

const fleet = (port: number, keys: string) => [
  `app: Full, instance_count: 2, metadata: { opera.batch: 1, opera.check: Manage.read, ${keys} }, ${props(`port: ${port}`)}`,
  `front: Plain, ${needs('app', 'Bound')}`,
];
const rollout = (keys: string) => ({
  async prepare(rig: Rig) {
    rig.write('service.yaml', template(fleet(1, keys)));
    await rig.deploy();
    rig.write('service.yaml', template(fleet(2, keys)));
  },
  run: (rig: Rig) => rig.update(),
  resume: (rig: Rig) => rig.update(),
});

const RUNS: Record<
  string,
  {
    prepare: (rig: Rig) => Promise<unknown>;
    run: (rig: Rig) => Promise<unknown>;
    resume: (rig: Rig) => Promise<unknown>;
  }
> = {
  deploy: { prepare: async () => {}, run: (rig) => rig.deploy(), resume: (rig) => rig.deploy({ resume: true }) },
  'update with a replacement': {
    prepare: (rig) => rig.deploy().then(() => rig.write('service.yaml', template(nodes(2)))),
    run: (rig) => rig.update(),
    resume: (rig) => rig.update(),
  },
  'rollout in batches': rollout(''),
  'rollout with successors first': rollout('opera.create_before_destroy: true'),
  undeploy: {
    prepare: (rig) => rig.deploy(),
    run: (rig) => rig.undeploy(),
    resume: (rig) => rig.undeploy({ resume: true }),
  },
};

function crashTests(addressFor: (rig: Rig) => StoreAddress) {
  const attempt = (name: string, at: number) =>
    withRig(async (rig) => {
      const address = addressFor(rig) as never;
      const { prepare, run, resume } = RUNS[name]!;
      const healthy = () => openStore(address);
      rig.openStore = healthy;
      rig.behave = ({ operation, instance, inputs }) =>
        operation === 'create'
          ? { url: `${instance}:${inputs.port}` }
          : operation === 'add_target'
            ? { mark: 'bound' }
            : {};
      rig.write('service.yaml', template(nodes(1)));
      await prepare(rig);
      rig.ran();

      let crashed = false;
      rig.openStore = async () => dyingAt(await openStore(address), at, () => (crashed = true));
      await run(rig).catch((thrown: Error) => expect(thrown.message).toBe('crashed'));
      const first = rig.ran().split(' ').filter(Boolean);
      rig.openStore = healthy;
      if (crashed) await resume(rig);
      const second = rig.ran().split(' ').filter(Boolean);

      let files: [string, string][] = [];
      rig.openStore = async () => {
        const store = await openStore(address);
        files = [...(await store.read()).documents].filter(([key]) => key.startsWith('instances/')).sort();
        return store;
      };
      expect((await rig.plan({ destroy: name === 'undeploy' })).changes).toEqual([]);
      return { crashed, first, second, files };
    });

  test.each(Object.keys(RUNS))('%s', async (name) => {
    const whole = await attempt(name, Infinity);
    expect(whole.first.length).toBeGreaterThan(5);
    let repeats = 0;
    for (let at = 0; ; at++) {
      const { crashed, first, second, files } = await attempt(name, at);
      if (!crashed) break;
      const inFlight = second.length > 0 && second[0] === first.at(-1) ? 1 : 0;
      repeats += inFlight;
      expect([...first, ...second.slice(inFlight)], `operations, after a crash at write ${at}`).toEqual(whole.first);
      expect(files, `files, after a crash at write ${at}`).toEqual(whole.files);
    }
    // Only the one write that records an operation's end can cause it to be repeated.
    expect(repeats).toBe(whole.first.length);
  });
}

onBothStores(crashTests);
