import { describe, expect, it } from 'vitest';
import { errorsOf, nodes, topologyOf } from './support.js';

const TYPES = `
interface_types: {Sizing: {operations: {grow: {inputs: {by: {type: integer}}}}}}
node_types:
  Pool:
    attributes: {load: {type: float}}
    interfaces: {Size: {type: Sizing, operations: {grow: run.yml}}}
policy_types:
  Elastic:
    properties: {step: {type: integer, default: 2}}
    triggers:
      busy:
        event: overload
        condition: [load: [greater_than: 1]]
        action: [call_operation: {operation: Size.grow, inputs: {by: {get_property: [SELF, step]}}}]`;

const withSection = (section: string) =>
  TYPES +
  nodes(
    'a: {type: Pool, instance_count: 2}, b: {type: Pool, requirements: [dependency: c]}, c: {type: Compute}',
    `groups: {rest: {type: tosca.groups.Root, members: [b, c]}}, ${section}`,
  );

describe('a trigger', () => {
  it.each([
    ['', ['a_0', 'a_1', 'b_0']],
    ['targets: [rest]', ['b_0']],
    [
      'triggers: {busy: {event: overload, target_filter: {node: a}, action: [call_operation: Sizing.grow]}}',
      ['a_0', 'a_1'],
    ],
  ])('of a policy with {%s} acts on %j', async (keys, instances) => {
    const { triggers } = await topologyOf(withSection(`policies: [p: {type: Elastic, ${keys}}]`));
    expect(triggers).toMatchObject([{ name: 'busy', event: 'overload', policy: 'p' }]);
    expect(triggers[0]!.actions.map(({ instance }) => instance)).toEqual(instances);
  });

  it("has a typed condition, and inputs from the policy's properties", async () => {
    const { triggers } = await topologyOf(
      withSection('policies: [p: {type: Elastic, targets: [b], properties: {step: 5}}]'),
    );
    const [action] = triggers[0]!.actions;
    expect(action!.activities).toMatchObject([
      { operation: 'Size.grow', inputs: [{ name: 'by', expression: { value: { text: '5' } } }] },
    ]);
    expect(JSON.stringify(action!.condition)).toMatch(/"instance":"b_0","name":"load".*"text":"1.0"/);
  });

  it('is refused if no target has its operation', async () => {
    expect(await errorsOf(withSection('policies: [p: {type: Elastic, targets: [c]}]'))).toMatch(
      /'c' has no operation 'Size.grow'/,
    );
  });
});

describe('a workflow', () => {
  const withSteps = (steps: string) =>
    withSection(`workflows: {w: {inputs: {n: {type: integer, default: 3}}, steps: {${steps}}}}`);

  it('is expanded for each instance, group member and relationship', async () => {
    const { workflows } = await topologyOf(
      withSteps(`one: {target: a, activities: [call_operation: {operation: Size.grow, inputs: {by: {get_input: n}}}], on_success: [two]},
                 two: {target: rest, operation_host: SELF, activities: [call_operation: Standard.start, set_state: started], on_failure: [three]},
                 three: {target: b, target_relationship: dependency, activities: [call_operation: Configure.add_target]}`),
    );
    const [one, two] = workflows[0]!.steps;
    expect(workflows[0]!.inputs).toMatchObject([{ name: 'n', default: { text: '3' } }]);
    expect(workflows[0]!.steps.map(({ actions }) => actions.map(({ instance }) => instance))).toEqual([
      ['a_0', 'a_1'],
      ['b_0', 'c_0'],
      ['b_0--c_0'],
    ]);
    expect(one!.actions[0]!.activities).toMatchObject([{ inputs: [{ expression: { kind: 'parameter', name: 'n' } }] }]);
    expect(two!.actions.map(({ activities }) => activities[0])).toMatchObject([
      { host: {} },
      { host: { machine: 'c_0' } },
    ]);
  });

  it.each([
    [
      'one: {target: a, activities: [delegate: deploy], on_success: [two]}, two: {target: a, activities: [delegate: deploy], on_failure: [one]}',
      /cycle of workflow steps: 'one', 'two'/,
    ],
    ['one: {target: a, activities: [inline: w]}', /cycle of inlined workflows: 'w'/],
    ['one: {target: a, activities: [inline: x]}', /Unknown workflow 'x'/],
    ['first: {target: a, activities: [delegate: deploy], on_success: [frist]}', /Did you mean 'first'/],
    ['one: {target: rset, activities: [delegate: deploy]}', /Did you mean 'rest'/],
    ['one: {target: a, activities: [delegate: backup]}', /Only deploy and undeploy/],
    ['one: {target: a, activities: [set_state: statred]}', /Did you mean 'started'/],
    ['one: {target: a, activities: [call_operation: Size.gorw]}', /Did you mean 'Size.grow'/],
    ['one: {target: a, filter: [laod: [equal: 1]], activities: [delegate: deploy]}', /Did you mean 'load'/],
  ])('with {%s} is refused', async (steps, message) => {
    expect(await errorsOf(withSteps(steps))).toMatch(message);
  });
});
