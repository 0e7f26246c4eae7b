import { ephemeralsIn, type Ephemeral, type Expression, type Read } from '../model/expression.js';
import type { OperationStep } from '../planner/tasks/task.js';
import { ADDRESS_ATTRIBUTES } from '../records/address.js';
import { declarationOf } from '../records/fields.js';
import { readFinder } from '../records/read-finder.js';
import type { SpecOf } from './ephemeral.js';
import { describedBy, toscaReads } from './project.js';
import { isSetting, machineOf } from './request.js';

export interface EphemeralNeed {
  readonly input: Ephemeral;
  /** The first instance that needs it. */
  readonly by: string;
}

/** By name, the ephemeral inputs that reach the calls. Teardowns go by the `recorded` specs. */
export function findEphemeralNeeds(
  calls: readonly OperationStep[],
  wanted: SpecOf,
  recorded: SpecOf,
): Map<string, EphemeralNeed> {
  const needs = new Map<string, EphemeralNeed>();
  const finderFor = (specOf: SpecOf): ((call: OperationStep) => Ephemeral[]) => {
    const declaredFor = (read: Read): Ephemeral[] => {
      const spec = specOf(read.instance);
      const field = spec && declarationOf(spec, read);
      return field ? ephemeralsIn(field.expression) : [];
    };
    const find = readFinder(specOf, (read) => declaredFor(read).some(({ name }) => !needs.has(name)));
    return (call) => {
      const own = expressionsOf(call, specOf);
      return [...own.flatMap(ephemeralsIn), ...find(own).flatMap(declaredFor)];
    };
  };
  const [findWanted, findRecorded] = [finderFor(wanted), finderFor(recorded)];
  for (const call of calls)
    for (const input of (call.mode === 'teardown' ? findRecorded : findWanted)(call))
      if (!needs.has(input.name)) needs.set(input.name, { input, by: call.spec.id });
  return needs;
}

/** A call's inputs, and its host's address and settings. */
function expressionsOf(call: OperationStep, specOf: SpecOf): Expression[] {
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
  return [...inputs.values(), ...hostReads, ...described.flatMap(toscaReads)];
}
