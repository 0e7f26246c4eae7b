import { refusal, warning } from '../diagnostics/diagnostic.js';
import { conform } from '../functions/constraints.js';
import type { Scope } from '../functions/evaluate.js';
import { EvaluationError } from '../functions/table.js';
import { isPasswordVariable, type Field, type NodeSpec } from '../model/topology.js';
import type { OperationStep } from '../planner/tasks/task.js';
import { addressOf, formerAddressOf } from '../records/address.js';
import { fieldValue, orUnset } from '../records/fields.js';
import { isNode, type Records } from '../records/record.js';
import { shellWord } from '../support/shell-word.js';
import { ANY } from '../values/schema.js';
import { formatPath, markSensitive, string, type Entries, type Value } from '../values/value.js';
import type { ExecutionContext } from './context.js';
import type { Host, RunFailure, Work } from './runner.js';

// The parts of a runner's request. Each throws an `OperaError` if the call cannot be made.

export function machineOf({ operation, spec, mode }: OperationStep): string | undefined {
  if (mode === 'check') return undefined;
  return operation ? operation.host : spec.kind === 'node' ? spec.machine : undefined;
}

export function workOf({ operation, spec, mode }: OperationStep): Work {
  if (operation) {
    const primary = operation.project?.playbook ?? operation.primary.name;
    return { kind: mode === 'check' ? 'check' : 'run', language: operation.language, primary };
  }
  const artifacts = spec.kind === 'node' ? spec.artifacts : [];
  return {
    kind: 'copy',
    copies: artifacts.flatMap(({ file, deployPath }) =>
      deployPath?.text ? [{ from: file.name, to: deployPath.text }] : [],
    ),
  };
}

export function inputsOf(call: OperationStep, scope: Scope): Entries {
  const fields = new Map<string, Field>(call.operation?.inputs.map((field) => [field.name, field]));
  for (const { name, expression } of call.arguments ?? [])
    fields.set(name, { name, expression, schema: fields.get(name)?.schema ?? ANY });
  return [...fields.values()].flatMap((field) => {
    const value =
      call.mode === 'check' ? orUnset(() => fieldValue(field, scope)) : evaluated(`input ${field.name}`, field, scope);
    return value ? [[field.name, value] as const] : [];
  });
}

/** Properties that read attributes could not be checked before now. */
export function checkLateProperties({ spec }: OperationStep, scope: Scope, { lenient, emit }: ExecutionContext): void {
  for (const field of spec.properties) {
    const value = field.expression.kind === 'literal' ? undefined : evaluated(`property ${field.name}`, field, scope);
    for (const { path, message } of value ? conform(value, field.schema).problems : []) {
      const problem = `property ${formatPath([field.name, ...path])} ${message}`;
      if (!lenient) throw refusal('invalid-value', problem, 'Use --lenient to go on with such a value.');
      emit({ type: 'warning', diagnostic: warning('invalid-value', `${spec.id}: ${problem}`) });
    }
  }
}

function evaluated(what: string, field: Field, scope: Scope): Value | undefined {
  try {
    return fieldValue(field, scope);
  } catch (thrown) {
    throw thrown instanceof EvaluationError
      ? refusal('evaluation', `${what} cannot be evaluated: ${thrown.message}`)
      : thrown;
  }
}

export const LOCALHOST: Host = { address: 'localhost', variables: [], knownHosts: '' };

/** As in xOpera, a playbook may then still run its plays for localhost. The proxy fails ssh before it looks up any name. */
export const UNREACHABLE: Host = {
  address: 'no-address.invalid',
  variables: [['ansible_ssh_common_args', string('-o ProxyCommand=false')]],
  knownHosts: '',
};

export const NO_ADDRESS_HINT =
  'Assign its public_address or private_address, or report one from an operation of the host.';

export function noAddress(call: OperationStep): RunFailure {
  return { kind: 'failed', message: `its host ${machineOf(call)} has no address`, hint: NO_ADDRESS_HINT };
}

export function keyChangedHint(call: OperationStep): string {
  const trust = `'opera state trust ${shellWord(machineOf(call) ?? 'NODE')}'`;
  return `Someone may be intercepting the connection. If you know that the host was rebuilt, forget its old key with ${trust}.`;
}

/** A teardown goes to where the instance was built. */
export function formerAddressFor(call: OperationStep, records: Records): string | undefined {
  const record = call.mode === 'teardown' ? records.get(call.spec.id) : undefined;
  return record && formerAddressOf(record, machineOf(call));
}

export function hostOf(call: OperationStep, scope: Scope, { writer, lenient }: ExecutionContext): Host {
  const machine = machineOf(call);
  if (machine === undefined) return LOCALHOST;
  const record = writer.records.get(machine);
  const address = formerAddressFor(call, writer.records) ?? addressOf(machine, scope);
  if (isNode(record) && address !== undefined)
    return { address, variables: settingsOf(record.spec, scope), knownHosts: record.knownHosts ?? '' };
  if (lenient && call.operation?.language === 'ansible') return UNREACHABLE;
  throw refusal('no-address', noAddress(call).message, NO_ADDRESS_HINT);
}

export const isSetting = (name: string): boolean => name.startsWith('ansible_');

/** A host's inventory variables. */
export function settingsOf({ id, metadata, properties, attributes }: NodeSpec, scope: Scope): Entries {
  const variables = new Map<string, Value>(
    metadata.filter(([name]) => isSetting(name)).map(([name, text]) => [name, { ...string(text), authored: true }]),
  );
  for (const { name, capability } of [...properties, ...attributes]) {
    if (!isSetting(name) || capability) continue;
    const value = orUnset(() => scope.read({ kind: 'attribute', instance: id, name }));
    if (value && value.kind !== 'null') variables.set(name, value);
  }
  return [...variables].map(([name, value]) => [name, isPasswordVariable(name) ? markSensitive(value) : value]);
}
