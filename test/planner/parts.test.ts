// Long chains, updated once in parts and once with every round planned whole. Both must do the same.
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { PartPlanner } from '../../src/planner/parts/part-planner.js';
import { sha256 } from '../../src/support/sha256.js';
import { withRig } from './rig.js';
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
  rollout: fc.constantFrom('none', 'none', 'batches', 'create-first', 'both'),
  /** A node that needs every link. */
  hub: fc.option(
    fc.record({
      type: fc.constantFrom('Plain', 'Mutable'),
      relationship: fc.constantFrom('', 'DependsOn', 'Bound', 'Watching'),
      reads: fc.constantFrom('none', 'in-one-value', 'in-a-map', 'last'),
      createsFirst: fc.boolean(),
      hasListener: fc.boolean(),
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
  const isBatched = (at: number) => ['batches', 'both'].includes(rollout) && links[at - 1]?.isBatched === true;
  const valueOf = (at: number) => (isBatched(at) ? `{ join: [${urlOf(`n${at}`)}] }` : urlOf(`n${at}`));
  const keysOf = (at: number) =>
    `metadata: { opera.create_before_destroy: ${['create-first', 'both'].includes(rollout)}${isBatched(at) ? ', opera.batch: 1 }, instance_count: 2' : ' }'}`;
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
    props(read[hub.reads]),
    `requirements: [${hub.relationship && all.map((at) => requiring(`n${at}`, hub.relationship)).join(', ')}]`,
    SEES_MODE,
  ];
  const last = [
    ...asides,
    ...(hubParts ? [`hub: ${hubParts.join(', ')}`] : []),
    ...(hub?.hasListener ? [`listener: Plain, requirements: [${requiring('hub', 'Watching')}]`] : []),
  ];
  return [`n0: Plain, ${keysOf(0)}, ${props(`port: ${port}`)}`, ...nodes, ...last];
}

const update = (chain: Chain) =>
  withRig(async (rig) => {
    rig.behave = ({ instance, operation, inputs: { port, mode, peer } }) => {
      if (operation !== 'create' && operation !== 'apply') return {};
      const given = chain.links[parseInt(instance.slice(1)) - 1]?.absorbs || [port, mode ?? peer];
      return { url: sha256(JSON.stringify(given)).slice(0, 8) };
    };
    rig.write('service.yaml', template(nodesOf(chain, 1)));
    await rig.deploy();
    rig.write('service.yaml', template(nodesOf(chain, 2)));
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

test('a node that needs a whole chain, and whose last update failed, is not decided again for each link', () =>
  withRig(async (rig) => {
    const links = Array.from({ length: 40 }, (_, at) => `n${at}`);
    const write = (port: number) => {
      const given = (at: number) => props(at === 0 ? `port: ${port}` : `mode: ${urlOf(`n${at - 1}`)}`);
      const required = links.map((name) => requiring(name, 'DependsOn')).join(', ');
      const chain = links.map((name, at) => `${name}: Plain, ${given(at)}, ${at ? needs(`n${at - 1}`) : ''}`);
      rig.write('service.yaml', template([...chain, `hub: Mutable, ${given(40)}, requirements: [${required}]`]));
    };
    rig.behave = ({ inputs: { mode, port } }) => ({ url: mode ?? `${port as number}` });
    write(1);
    await rig.deploy();
    write(2);
    const mend = rig.breakOn('apply:hub_0');
    await expect(rig.update()).rejects.toThrow('told to fail');
    mend();

    write(3);
    const next = vi.spyOn(PartPlanner.prototype, 'next');
    onTestFinished(() => void vi.restoreAllMocks());
    await rig.update();
    const withoutHub = next.mock.results.filter(({ value }) => value && !value.decided.has('hub_0'));
    expect(withoutHub.length).toBeGreaterThan(35);
    expect(rig.attribute('hub_0', 'mode')).toBe('3');
    expect(await rig.planned()).toBe('');
  }));
