import { expect, test } from 'vitest';
import { withRig, type Rig } from './rig.js';
import { hostedOn, template } from './template.js';

function hostAt(rig: Rig, address: string): void {
  const vm = `vm: tosca.nodes.Compute, attributes: { public_address: ${address} }`;
  rig.write('service.yaml', template([vm, `app: Plain, ${hostedOn('vm')}`]));
}

const calls = (rig: Rig): string[] =>
  rig.performed.splice(0).map(({ operation, address }) => `${operation}@${address}`);
const warned = async (rig: Rig): Promise<string[]> => (await rig.plan()).warnings.map(({ code }) => code);

test("a host's new address is recorded, and its guests are torn down at the old one", () =>
  withRig(async (rig) => {
    hostAt(rig, 'old');
    await rig.deploy();
    for (const address of ['next', 'new']) {
      hostAt(rig, address);
      expect((await rig.update()).recorded).toMatchObject([{ id: 'vm_0', fields: [{ after: { text: address } }] }]);
    }
    expect(await warned(rig)).toEqual(['host-moved']);
    expect((await rig.update({ replace: ['vm'] })).warnings).toEqual([]);
    expect(await warned(rig)).toEqual([]);
    await rig.undeploy();
    expect(calls(rig)).toEqual(['create@old', 'delete@old', 'create@new', 'delete@new']);
  }));

test('accepting the host says that it is the same machine', () =>
  withRig(async (rig) => {
    for (const address of ['old', 'new']) {
      hostAt(rig, address);
      await rig.update();
    }
    expect((await rig.accept('vm')).instances).toContainEqual({ id: 'app_0', accepted: ['the new address of vm_0'] });
    expect(await warned(rig)).toEqual([]);
    await rig.undeploy();
    expect(calls(rig)).toEqual(['create@old', 'delete@new']);
  }));

test('the warning ends when the edit is taken back', () =>
  withRig(async (rig) => {
    for (const address of ['old', 'new', 'old']) {
      hostAt(rig, address);
      await rig.update();
    }
    expect(await warned(rig)).toEqual([]);
  }));

test('a guest that goes in the run which takes the edit back is torn down where it was built', () =>
  withRig(async (rig) => {
    for (const address of ['old', 'new']) {
      hostAt(rig, address);
      await rig.update();
    }
    hostAt(rig, 'old');
    expect((await rig.update({ replace: ['app'] })).warnings).toEqual([]);
    expect(calls(rig)).toEqual(['create@old', 'delete@old', 'create@old']);
  }));

test('a guest that was never built at a mistyped address does not remember it', () =>
  withRig(async (rig) => {
    hostAt(rig, 'typo');
    const mend = rig.breakOn('create:app_0');
    await expect(rig.deploy()).rejects.toThrow('told to fail');
    mend();
    hostAt(rig, 'right');
    await rig.update();
    await rig.undeploy();
    expect(calls(rig)).toEqual(['create@right', 'delete@right']);
  }));

test('a guest that starts over after a failed undeploy is torn down where it was built again', () =>
  withRig(async (rig) => {
    for (const address of ['old', 'new']) {
      hostAt(rig, address);
      await rig.update();
    }
    const mend = rig.breakOn('delete:app_0');
    await expect(rig.undeploy()).rejects.toThrow('told to fail');
    mend();
    await rig.update();
    await rig.undeploy();
    expect(calls(rig)).toEqual(['create@old', 'create@new', 'delete@new']);
  }));
