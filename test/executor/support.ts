import { onTestFinished } from 'vitest';
import { OperaError } from '../../src/diagnostics/diagnostic.js';
import { Rig } from '../planner/rig.js';
import { template } from '../planner/template.js';

/** A rig with these node templates, removed when the test ends. */
export function rigWith(...nodes: string[]): Rig {
  const rig = new Rig();
  onTestFinished(() => rig.remove());
  rig.write('service.yaml', template(nodes));
  return rig;
}

export async function deployedRig(...nodes: string[]): Promise<Rig> {
  const rig = rigWith(...nodes);
  await rig.deploy();
  rig.ran();
  return rig;
}

/** The diagnostics with which a command must fail. */
export async function refusalOf(command: Promise<unknown>): Promise<OperaError['diagnostics']> {
  const thrown = await command.then(
    () => new Error('The command succeeded'),
    (reason: unknown) => reason,
  );
  if (thrown instanceof OperaError) return thrown.diagnostics;
  throw thrown;
}
