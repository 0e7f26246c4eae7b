// A fresh rig for each test, with the steps that most planner tests begin with.
import { afterEach, beforeEach, expect } from 'vitest';
import { Rig } from './rig.js';
import { template } from './template.js';

export let rig: Rig;

export function useRig() {
  beforeEach(() => void (rig = new Rig()));
  afterEach(() => rig.remove());
}

export const use = (...nodes: string[]) => rig.write('service.yaml', template(nodes));

export async function deployed(...nodes: string[]) {
  use(...nodes);
  await rig.deploy();
  rig.ran();
}

/** Runs with one operation broken, and gives the operations that succeeded. */
export async function failing(step: string, run: () => Promise<unknown>) {
  const mend = rig.breakOn(step);
  await expect(run()).rejects.toThrow('told to fail');
  mend();
  return rig.ran();
}
