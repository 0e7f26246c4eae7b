import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../src/diagnostics/limits.js';
import { errorsOf, nodes, topologyOf } from './support.js';

const many = (count: number) => `type: Root, occurrences: [0, UNBOUNDED], instance_count: ${count}`;

describe('a topology past a limit is not checked further', () => {
  const later = 'z: {type: Compute, attributes: {public_address: {get_input: absent}}}';

  it.each([
    ['instances', `a: {${many(LIMITS.instances + 1)}}`],
    ['relationships', `a: {${many(1000)}}, b: {${many(1000)}, requirements: [dependency: a]}`],
  ])('%s', async (what, templates) => {
    const errors = await errorsOf(nodes(`${templates}, ${later}`));
    expect(errors.split('\n')).toEqual([expect.stringMatching(new RegExp(`past the limit of \\d+ ${what}`))]);
  });
});

describe('the budget for expansion', () => {
  const times = (count: number, part: (n: number) => string) => Array.from({ length: count }, (_, n) => part(n)).join();
  const holder = 'node_types: {Holder: {properties: {p: {type: list, default: []}}, attributes: {a: {type: list}}}}';
  const field = (n: number) => `{type: D${n + 1}, default: {}}`;
  const attribute = (n: number) => `{get_attribute: [n${n + 1}, a]}`;

  it.each([
    [
      'defaults that double',
      `data_types: {${times(30, (n) => `D${n}: {properties: {l: ${field(n)}, r: ${field(n)}}}`)}, D30: {}}${nodes('')}`,
    ],
    [
      'attributes that double',
      holder +
        nodes(`${times(40, (n) => `n${n}: {type: Holder, attributes: {a: [${attribute(n)}, ${attribute(n)}]}}`)},
          n40: {type: Holder, attributes: {a: [x]}}`),
    ],
    [
      'a long list in many instances',
      holder + nodes(`a: {${many(5000).replace('Root', 'Holder')}, properties: {p: [${times(10_000, String)}]}}`),
    ],
    [
      'many steps for many instances',
      nodes(
        `a: {${many(1000)}}`,
        `workflows: {w: {steps: {${times(1000, (n) => `s${n}: {target: a, activities: [set_state: started]}`)}}}}`,
      ),
    ],
  ])('refuses %s, once', async (_, template) => {
    expect((await errorsOf(template)).split('\n')).toEqual([expect.stringMatching(/expands to more than \w+ limit/)]);
  });

  it('lets many nodes read one large input', async () => {
    const readers = times(1000, (n) => `n${n}: {type: Holder, properties: {p: {get_input: all}}}`);
    const template = holder + nodes(readers, 'inputs: {all: {type: list}}');
    expect((await topologyOf(template, { inputs: `all: [${times(3000, String)}]` })).nodes).toHaveLength(1000);
  });
});

it('gives patterns one budget for a whole template, and the next template a new one', async () => {
  const types = `node_types:
  Slow: {properties: {word: {type: string, constraints: [pattern: '(x+)+']}}}
  Quick: {properties: {word: {type: string, constraints: [pattern: 'x']}}}`;
  const slow = [0, 1, 2].map((n) => `s${n}: {type: Slow, properties: {word: ${'x'.repeat(60)}${n}}}`);
  const quick = 'q: {type: Quick, properties: {word: x}}';
  expect(await errorsOf(types + nodes([...slow, quick].join(', ')))).toMatch(/of 'q' .*all patterns together/);
  expect((await topologyOf(types + nodes(quick))).nodes).toHaveLength(1);
});

describe('a filter', () => {
  const types = `node_types:
  Shelf: {properties: {row: {type: integer}, tag: {type: string, required: false}, size: {type: scalar-unit.size, default: 1 kB}}}`;
  const shelves = `s0: {type: Shelf, properties: {row: 3}}, s1: {type: Shelf, properties: {row: 2, tag: "7"}},
    s2: {type: Shelf, properties: {row: 0x1, tag: b, size: 2 kB}}, s3: {type: Shelf, properties: {row: 2, tag: b}}`;

  it.each([
    ['row: {equal: 2}', ['s1_0', 's3_0']],
    ['row: {equal: 1.0}', ['s2_0']],
    ['row: {valid_values: [1, 3, 1]}', ['s0_0', 's2_0']],
    ['row: {greater_than: 2}', ['s0_0']],
    ['row: {less_or_equal: 2}', ['s1_0', 's2_0', 's3_0']],
    ['row: {in_range: [2, UNBOUNDED]}', ['s0_0', 's1_0', 's3_0']],
    ['tag: {equal: 7}', ['s1_0']],
    ['tag: b, row: {greater_than: 1}', ['s3_0']],
    ['size: {equal: 2000 B}', ['s2_0']],
    ['row: {equal: {get_property: [s0, row]}}', ['s0_0']],
  ])('%s finds every match, in order', async (filter, targets) => {
    const requirement = `{node: Shelf, occurrences: [1, 9], node_filter: {properties: [${filter}]}}`;
    const topology = await topologyOf(
      types + nodes(`${shelves}, a: {type: Root, requirements: [dependency: ${requirement}]}`),
    );
    expect(topology.relationships.map(({ target }) => target)).toEqual(targets);
  });
});
