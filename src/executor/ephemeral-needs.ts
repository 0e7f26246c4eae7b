import { ephemeralsIn, type Ephemeral, type Expression, type Read } from '../model/expression.js';
import type { OperationStep } from '../planner/tasks/task.js';
import { ADDRESS_ATTRIBUTES } from '../records/address.js';
import { declarationOf } from '../records/fields.js';
import { readsBehind } from '../records/reads-behind.js';
import type { SpecOf } from './ephemeral.js';
import { describedBy, toscaReads } from './project.js';
import { isSetting, machineOf } from './request.js';

/** The ephemeral inputs that reach a call's inputs, or its host's address and settings. */
export function ephemeralsOf(call: OperationStep, specOf: SpecOf): Ephemeral[] {
  const host = specOf(machineOf(call) ?? '');
  const hostReads = [...(host?.properties ?? []), ...(host?.attributes ?? [])]
    .filter(({ name }) => isSetting(name) || ADDRESS_ATTRIBUTES.includes(name))
    .map(({ name }): Read => ({ kind: 'attribute', instance: host!.id, name }));
  const inputs = new Map(
    [...(call.operation?.inputs ?? []), ...(call.arguments ?? [])].map((it) => [it.name, it.expression]),
  );
  const described = call.operation?.project
    ? [call.spec, ...describedBy(call).flatMap(([, id]) => specOf(id) ?? [])]
    : [];
  const own = [...inputs.values(), ...hostReads, ...described.flatMap(toscaReads)];
  const declared = readsBehind(own, specOf).flatMap((read): Expression[] => {
    const spec = specOf(read.instance);
    const field = spec && declarationOf(spec, read);
    return field ? [field.expression] : [];
  });
  return [...own, ...declared].flatMap(ephemeralsIn);
}
