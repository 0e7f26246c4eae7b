// Long chains, updated once in parts and once with every round planned whole. Both must do the same.
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { PartPlanner } from '../../src/planner/parts/part-planner.js';
import { sha256 } from '../../src/support/sha256.js';
import { withRig, type Rig } from './rig.js';
import { input, needs, props, template, urlOf } from './template.js';

const mostly = <Usual, Rare>(usual: Usual, ...rare: Rare[]) =>
  fc.oneof({ weight: 5, arbitrary: fc.constant(usual) }, fc.constantFrom(...rare));

const linkArbitrary = fc.record({
  type: fc.constantFrom('Plain', 'Mutable'),
  /** How far back the nodes are that it reads and requires. */
  reads: mostly(1, 2, 3),
  requires: mostly(1, 0, 2),
  relationship: mostly('DependsOn', 'Bound', 'Watching', 'HostedOn'),
  /** In an operation's input, or in a property that the next node may read in turn. */
  takes: fc.constantFrom('input', 'property', 'passed-on'),
  /** Its url is the same whatever it reads. */
  absorbs: fc.nat(24).map((drawn) => drawn === 24),
  /** It is replaced whatever it reads. */
  isEdited: mostly(false, true),
  /** It has two instances, if the chain has batches. */
  isBatched: fc.boolean(),
  /** It is created first, if only some links are. */
  isMarked: mostly(false, true),
  /** A node beside it, that reads and requires it, and requires the last link too. */
  aside: fc.option(
    fc.constantFrom(
      ...['Plain', 'Mutable'].flatMap((type) => ['DependsOn', 'Bound'].map((relationship) => ({ type, relationship }))),
    ),
    { freq: 2 },
  ),
});

const chainArbitrary = fc.record({
  links: fc.array(linkArbitrary, { minLength: 22, maxLength: 30 }),
  rollout: fc.constantFrom('none', 'none', 'batches', 'create-first', 'both', 'some-marks'),
  /** A node that needs every link. */
  hub: fc.option(
    fc.record({
      type: fc.constantFrom('Plain', 'Mutable'),
      relationship: fc.constantFrom('', 'DependsOn', 'Bound', 'Watching'),
      reads: fc.constantFrom('none', 'in-one-value', 'in-a-map', 'last'),
      createsFirst: fc.boolean(),
      isEdited: fc.boolean(),
      /** A node that requires the hub. If it is replaced it passes the hub its mark, at once or when it has read a link. */
      listener: fc.constantFrom('none', 'stays', 'marks', 'marks-later'),
      /** Its operations fail from this one on, and the update is then run again. */
      failsFrom: fc.option(fc.nat(5), { freq: 2 }),
    }),
    { freq: 2 },
  ),
  steering: mostly({}, { targets: ['n20'] }, { exclude: ['n18'] }, { onImmutable: 'warn' as const }),
  /** The link whose operations fail, under --keep-going. */
  failing: mostly(undefined, 3, 10, 19),
});
type Chain = typeof chainArbitrary extends fc.Arbitrary<infer Shape> ? Shape : never;

const SEES_MODE = 'interfaces: { Manage: { inputs: { mode: { get_property: [SELF, mode] } } } }';
const requiring = (node: string, relationship: string) =>
  `dependency: { node: ${node}, relationship: ${relationship} }`;

function nodesOf({ links, rollout, hub, failing }: Chain, port: number) {
  const isBatched = (at: number) =>
    ['batches', 'both', 'some-marks'].includes(rollout) && links[at - 1]?.isBatched === true;
  const valueOf = (at: number) => (isBatched(at) ? `{ join: [${urlOf(`n${at}`)}] }` : urlOf(`n${at}`));
  const isMarked = (at: number) =>
    rollout === 'some-marks' ? (links[at - 1]?.isMarked ?? true) : ['create-first', 'both'].includes(rollout);
  const keysOf = (at: number) =>
    `metadata: { opera.create_before_destroy: ${isMarked(at)}${isBatched(at) ? ', opera.batch: 1 }, instance_count: 2' : ' }'}`;
  const nodes = links.map(({ type, reads, requires, relationship, takes, isEdited }, before) => {
    const at = before + 1;
    const [read, required] = [Math.max(0, at - reads), Math.max(0, at - requires)];
    const passes = takes === 'passed-on' && (links[read - 1]?.takes ?? 'input') !== 'input' && !isBatched(read);
    const value = passes ? `{ get_attribute: [n${read}, mode] }` : valueOf(read);
    const isHosted = relationship === 'HostedOn' && !isBatched(at) && !isBatched(required);
    const requirement = isHosted
      ? `host: n${required}`
      : requiring(`n${required}`, relationship.replace('HostedOn', 'Bound'));
    const own = `port: ${isEdited ? port : 1}`;
    const reading =
      takes === 'input' && type === 'Plain' ? [props(own), input(value)] : [props(`${own}, mode: ${value}`)];
    const parts = [type, keysOf(at), ...reading, `requirements: [${requires ? requirement : ''}]`];
    return `n${at}: ${[...parts, ...(type === 'Mutable' ? [SEES_MODE] : [])].join(', ')}`;
  });
  const all = links.map((_, before) => before + 1);
  const asides = links.slice(0, -1).flatMap(({ aside }, before) => {
    if (!aside || failing) return [];
    const required = [before + 1, links.length].map((at) => requiring(`n${at}`, aside.relationship));
    return `x${before + 1}: ${aside.type}, ${props(`mode: ${valueOf(before + 1)}`)}, requirements: [${required.join(', ')}], ${SEES_MODE}`;
  });
  const read = {
    none: '',
    'in-one-value': `mode: { concat: [${all.map(valueOf).join(', ')}] }`,
    'in-a-map': `tags: { ${all.map((at) => `n${at}: ${valueOf(at)}`).join(', ')} }`,
    last: `mode: ${valueOf(links.length)}`,
  };
  const hubParts = hub && [
    hub.type,
    ...(hub.createsFirst ? [keysOf(0)] : []),
    props([`port: ${hub.isEdited ? port : 1}`, read[hub.reads]].join(', ')),
    `requirements: [${hub.relationship && all.map((at) => requiring(`n${at}`, hub.relationship)).join(', ')}]`,
    SEES_MODE,
  ];
  const listens = `requirements: [${requiring('hub', 'Watching')}]`;
  const marks = `listener: Plain, metadata: { opera.create_before_destroy: true }, ${listens}`;
  const listeners = {
    none: [],
    stays: [`listener: Plain, ${listens}`],
    marks: [`${marks}, ${props(`port: ${port}`)}`],
    'marks-later': [`${marks}, ${props(`mode: ${valueOf(2)}`)}`],
  };
  const last = [...asides, ...(hubParts ? [`hub: ${hubParts.join(', ')}`] : []), ...listeners[hub?.listener ?? 'none']];
  return [`n0: Plain, ${keysOf(0)}, ${props(`port: ${port}`)}`, ...nodes, ...last];
}

/** Only a node with no `delete` can be passed the mark. */
const withoutDelete = (text: string) =>
  text.replace(', delete: op.yaml', '').replace('{ create: op.yaml', '{ stop: op.yaml, create: op.yaml');
const templateOf = (chain: Chain, port: number) =>
  (chain.rollout === 'some-marks' || chain.hub?.listener.startsWith('marks') ? withoutDelete : String)(
    template(nodesOf(chain, port)),
  );

const update = (chain: Chain) =>
  withRig(async (rig) => {
    rig.behave = ({ instance, operation, inputs: { port, mode, peer } }) => {
      if (operation !== 'create' && operation !== 'apply') return {};
      const given = chain.links[parseInt(instance.slice(1)) - 1]?.absorbs || [port, mode ?? peer];
      return { url: sha256(JSON.stringify(given)).slice(0, 8) };
    };
    rig.write('service.yaml', templateOf(chain, 1));
    await rig.deploy();
    rig.write('service.yaml', templateOf(chain, 2));
    rig.ran();
    const mends = ['create', 'apply'].map((operation) => rig.breakOn(`${operation}:n${chain.failing}_0`));
    const { behave } = rig;
    let hubMayRun = chain.hub?.failsFrom ?? Infinity;
    rig.behave = (performed) => {
      if (performed.instance === 'hub_0' && hubMayRun-- <= 0) throw new Error('told to fail');
      return behave(performed);
    };
    const tryUpdate = () =>
      rig.update({ ...chain.steering, keepGoing: true }).then(
        () => undefined,
        (thrown: Error) => thrown.message.split('\n')[0],
      );
    const failures = [await tryUpdate()];
    mends[0]!();
    if (hubMayRun < 0) failures.push(await tryUpdate());
    const left = await rig.planned().catch((thrown: Error) => thrown.message);
    // A part leaves a node beside the chain up for longer, and then binds it more often.
    const byInstance = rig.performed
      .filter(({ instance }) => !/^x.*--/.test(instance))
      .toSorted((a, b) => a.instance.localeCompare(b.instance));
    // A later round may word an outage for just the nodes that it plans.
    const warnings = rig.warnings
      .filter((message) => !message.includes(' down '))
      .map((message) => message.replace(rig.folder, ''))
      .toSorted();
    return { byInstance, warnings, failures, left };
  });

test('a long chain is planned in parts, which do what whole plans would', async () => {
  const next = vi.spyOn(PartPlanner.prototype, 'next');
  const after = vi.spyOn(PartPlanner, 'after');
  onTestFinished(() => void vi.restoreAllMocks());
  await fc.assert(
    fc.asyncProperty(chainArbitrary, async (chain) => {
      after.mockReturnValue(undefined);
      const whole = await update(chain);
      after.mockReset();
      expect(await update(chain)).toEqual(whole);
    }),
    {
      numRuns: Number(process.env.PROPERTY_RUNS ?? 20),
      unbiased: true,
      seed: process.env.PROPERTY_RUNS ? undefined : 1,
      endOnFailure: true,
    },
  );
  expect(next.mock.results.filter(({ value }) => value).length).toBeGreaterThan(100);
}, 600_000);

const LINKS = Array.from({ length: 40 }, (_, at) => `n${at}`);
const needingAll = (names: readonly string[], relationship = 'DependsOn') =>
  `requirements: [${names.map((name) => requiring(name, relationship)).join(', ')}]`;
const givenTo = (at: number, port: number) => props(at === 0 ? `port: ${port}` : `mode: ${urlOf(`n${at - 1}`)}`);
const chainOf = (port: number) =>
  LINKS.map((name, at) => `${name}: Plain, ${givenTo(at, port)}, ${at ? needs(`n${at - 1}`) : ''}`);

/** Runs an update, and counts the parts that left the hub undecided. */
async function partsWithoutHub(rig: Rig) {
  const next = vi.spyOn(PartPlanner.prototype, 'next');
  onTestFinished(() => void vi.restoreAllMocks());
  rig.ran();
  await rig.update();
  expect(await rig.planned()).toBe('');
  return next.mock.results.filter(({ value }) => value && !value.decided.has('hub_0')).length;
}

const passOn: Rig['behave'] = ({ inputs: { mode, port } }) => ({ url: mode ?? `${port as number}` });

describe('a node that needs all others is not decided again for each of them', () => {
  test('if its last update failed', () =>
    withRig(async (rig) => {
      const write = (port: number) =>
        rig.write(
          'service.yaml',
          template([...chainOf(port), `hub: Mutable, ${givenTo(40, port)}, ${needingAll(LINKS)}`]),
        );
      rig.behave = passOn;
      write(1);
      await rig.deploy();
      write(2);
      const mend = rig.breakOn('apply:hub_0');
      await expect(rig.update()).rejects.toThrow('told to fail');
      mend();
      write(3);
      expect(await partsWithoutHub(rig)).toBeGreaterThan(35);
      expect(rig.attribute('hub_0', 'mode')).toBe('3');
    }));

  test('if those that it reads turn out to be kept', () =>
    withRig(async (rig) => {
      const same = (name: string) => `{ token: [{ concat: [same/, ${urlOf(name)}] }, /, 0] }`;
      const readers = LINKS.map((name) => `x${name}: Plain, ${props(`mode: ${same(name)}`)}, ${needs(name, 'Bound')}`);
      const hub = `hub: Mutable, ${props(`zones: [${LINKS.map((name) => urlOf(`x${name}`)).join(', ')}]`)}`;
      rig.behave = passOn;
      rig.write('service.yaml', template([...chainOf(1), ...readers, hub]));
      await rig.deploy();
      rig.write('service.yaml', template([...chainOf(2), ...readers, hub]));
      expect(await partsWithoutHub(rig)).toBeGreaterThan(35);
      expect(rig.ran()).not.toMatch(/create:x|hub/);
    }));

  test('if it is replaced, and created first', () =>
    withRig(async (rig) => {
      const write = (port: number) => {
        const hub = `hub: Plain, metadata: { opera.create_before_destroy: true }, ${props(`port: ${port}`)}, ${needingAll(LINKS, 'Bound')}`;
        const chain = chainOf(port).map((link, at) => (at % 2 ? link.replace('mode:', `port: ${port}, mode:`) : link));
        const marked = chain.map((link) =>
          link.replace('Plain', 'Plain, metadata: { opera.create_before_destroy: true }'),
        );
        rig.write('service.yaml', withoutDelete(template([...marked, hub])));
      };
      rig.behave = passOn;
      write(1);
      await rig.deploy();
      write(2);
      expect(await partsWithoutHub(rig)).toBeGreaterThan(15);
      const steps = rig.performed.filter(({ instance }) => /^hub_0(@1)?$/.test(instance));
      expect(steps.map(({ operation }) => operation)).toEqual(['create', 'stop']);
    }));

  test('if it is passed the create-before-destroy mark, which it passes on', () =>
    withRig(async (rig) => {
      const write = (port: number) => {
        const own = props(`port: ${port}`);
        const nodes = [
          ...LINKS.map((name) => `${name}: Plain, metadata: { opera.batch: 1 }, instance_count: 2, ${own}`),
          `hub: Plain, ${own}, ${needingAll(LINKS, 'Bound')}`,
          `top: Plain, metadata: { opera.create_before_destroy: true }, ${own}, ${needs('hub')}`,
        ];
        rig.write('service.yaml', withoutDelete(template(nodes)));
      };
      write(1);
      await rig.deploy();
      write(2);
      expect(await partsWithoutHub(rig)).toBeGreaterThan(35);
      const steps = rig.performed.filter(({ instance }) => /^n20_\d(@\d)?$/.test(instance));
      expect(steps.map(({ operation }) => operation)).toEqual(['create', 'stop', 'create', 'stop']);
    }));
});

test('a replacement that spreads down many layers, by many paths, is planned', () =>
  withRig(async (rig) => {
    const layers = Array.from({ length: 80 }, (_, at) => [`a${at}`, `b${at}`]);
    const above = layers.flatMap((names, at) =>
      names.map((name) => `${name}: Plain, ${needingAll(layers[at - 1] ?? ['n1'])}`),
    );
    rig.behave = passOn;
    rig.write('service.yaml', template([...chainOf(1).slice(0, 2), ...above]));
    await rig.deploy();
    rig.write('service.yaml', template([...chainOf(2).slice(0, 2), ...above]));
    rig.ran();
    await rig.update();
    expect(rig.performed.filter(({ operation }) => operation === 'create')).toHaveLength(162);
  }));

test('a node that has gone down for a rollout no longer passes its mark on', () =>
  withRig(async (rig) => {
    const write = (port: number) => {
      const first = `metadata: { opera.create_before_destroy: true }, ${props(`port: ${port}`)}`;
      const nodes = [
        `n0: Plain, ${first}`,
        chainOf(port)[1]!,
        `n2: Plain, metadata: { opera.batch: 1 }, instance_count: 2, ${givenTo(2, port)}, ${needs('n1')}`,
        `n3: Plain, ${givenTo(1, port)}, ${needs('n2', 'Bound')}`,
        ...chainOf(port).slice(4),
        `hub: Plain, ${first}, ${needingAll(LINKS.slice(1))}`,
      ];
      rig.write('service.yaml', withoutDelete(template(nodes)));
    };
    rig.behave = passOn;
    write(1);
    await rig.deploy();
    write(2);
    rig.ran();
    await rig.update();
    expect(rig.ran()).toMatch(/stop:hub_0 .*stop:n3_0 .*create:n3_0/);
  }));
