import { expect, test } from 'vitest';
import { toPlain } from '../../src/values/plain.js';
import { withRig } from '../planner/rig.js';

const template = (sensitive: boolean, mode = 'plain') => `
tosca_definitions_version: tosca_simple_yaml_1_3
node_types:
  Service:
    derived_from: tosca.nodes.Root
    properties: { mode: { type: string, default: plain } }
    interfaces: { Standard: { operations: { create: op.yaml } } }
  Producer:
    derived_from: Service
    attributes: { code: { type: string, metadata: { sensitive: "${sensitive}" }, default: open-sesame } }
  Reader:
    derived_from: Service
    attributes: { copy: { type: string } }
topology_template:
  inputs:
    unused: { type: string, required: false, metadata: { sensitive: "true" } }
  node_templates:
    a: { type: Producer }
    b: { type: Reader, properties: { mode: ${mode} }, attributes: { copy: { get_attribute: [a, code] } } }
`;

test('a plan masks a secret that only an input holds, stored or given', () =>
  withRig(async (rig) => {
    const shownAfter = async (mode: string) => {
      rig.write('service.yaml', template(false, mode));
      const { changes } = await rig.plan({ inputs: { unused: 'given-secret' } });
      return toPlain(changes[0]!.fields[0]!.after!);
    };
    rig.write('service.yaml', template(false));
    await rig.deploy({ inputs: { unused: 'stored-secret' } });
    expect(await shownAfter('with-stored-secret')).toBe('(sensitive)');
    expect(await shownAfter('with-given-secret')).toBe('(sensitive)');
    expect(await shownAfter('with-neither')).toBe('with-neither');
  }));

test('a value that is no longer secret is shown again, though another node has read it', () =>
  withRig(async (rig) => {
    const shownOnceDeployed = async (sensitive: boolean) => {
      rig.write('service.yaml', template(sensitive));
      await rig.update();
      rig.write('service.yaml', template(sensitive, 'open-sesame'));
      const { changes } = await rig.plan();
      return toPlain(changes[0]!.fields[0]!.after!);
    };
    expect(await shownOnceDeployed(true)).toBe('(sensitive)');
    expect(await shownOnceDeployed(false)).toBe('open-sesame');
  }));
