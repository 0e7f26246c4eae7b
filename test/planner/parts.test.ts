// A run with --target plans each round whole, so naming every node gives the run that planning in parts must equal.
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { PartPlanner } from '../../src/planner/parts.js';
import { withRig } from './rig.js';
import { input, props, template, urlOf } from './template.js';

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
});
type Link = typeof linkArbitrary extends fc.Arbitrary<infer Shape> ? Shape : never;

function nodesOf(links: Link[], port: number) {
  const nodes = links.map(({ type, reads, requires, relationship, takes }, at) => {
    const back = (steps: number) => `n${Math.max(0, at + 1 - steps)}`;
    const passes = takes === 'passed-on' && (links[at - reads]?.takes ?? 'input') !== 'input';
    const value = passes ? `{ get_attribute: [${back(reads)}, mode] }` : urlOf(back(reads));
    const requirement =
      relationship === 'HostedOn'
        ? `host: ${back(requires)}`
        : `dependency: { node: ${back(requires)}, relationship: ${relationship} }`;
    const reading = takes === 'input' && type === 'Plain' ? input(value) : props(`mode: ${value}`);
    const updating = `interfaces: { Manage: { inputs: { mode: { get_property: [SELF, mode] } } } }`;
    const requirements = `requirements: [${requires ? requirement : ''}]`;
    return `n${at + 1}: ${[type, reading, requirements, ...(type === 'Mutable' ? [updating] : [])].join(', ')}`;
  });
  return [`n0: Plain, ${props(`port: ${port}`)}`, ...nodes];
}

const update = (links: Link[], targets?: string[]) =>
  withRig(async (rig) => {
    rig.behave = ({ instance, operation, inputs: { port, mode, peer } }) => {
      if (operation !== 'create' && operation !== 'apply') return {};
      const given = instance === 'n0_0' ? port : links[parseInt(instance.slice(1)) - 1]!.absorbs || (mode ?? peer);
      return { url: `${given}.` };
    };
    rig.write('service.yaml', template(nodesOf(links, 1)));
    await rig.deploy();
    rig.write('service.yaml', template(nodesOf(links, 2)));
    rig.ran();
    await rig.update({ targets });
    const byInstance = rig.performed.toSorted((a, b) => a.instance.localeCompare(b.instance));
    return { byInstance, warnings: rig.warnings.toSorted(), left: await rig.planned() };
  });

test('a long chain of reads is planned in parts, which do what whole plans would', async () => {
  const next = vi.spyOn(PartPlanner.prototype, 'next');
  onTestFinished(() => next.mockRestore());
  await fc.assert(
    fc.asyncProperty(fc.array(linkArbitrary, { minLength: 22, maxLength: 30 }), async (links) => {
      const everyNode = ['n0', ...links.map((_, at) => `n${at + 1}`)];
      expect(await update(links)).toEqual(await update(links, everyNode));
    }),
    {
      numRuns: Number(process.env.PROPERTY_RUNS ?? 15),
      unbiased: true,
      seed: process.env.PROPERTY_RUNS ? undefined : 1,
      endOnFailure: true,
    },
  );
  expect(next.mock.results.filter(({ value }) => value).length).toBeGreaterThan(30);
}, 600_000);
