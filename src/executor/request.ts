import { refusal, warning } from '../diagnostics/diagnostic.js';
import { conform } from '../functions/constraints.js';
import type { Scope } from '../functions/evaluate.js';
import { EvaluationError } from '../functions/table.js';
import { isPasswordVariable, type Field } from '../model/topology.js';
import type { OperationStep } from '../planner/tasks/task.js';
import { addressOf } from '../records/address.js';
import { fieldValue, orUnset } from '../records/fields.js';
import { isNode, type Records } from '../records/record.js';
import { ANY } from '../values/schema.js';
import { formatPath, markSensitive, string, type Entries, type Value } from '../values/value.js';
import type { ExecutionContext } from './context.js';
import type { Host, Work } from './runner.js';

// The parts of a runner's request. Each throws an `OperaError` if the call cannot be made.

export function machineOf({ operation, spec, mode }: OperationStep): string | undefined {
  if (mode === 'check') return undefined;
  return operation ? operation.host : spec.kind === 'node' ? spec.machine : undefined;
}

export function workOf({ operation, spec, mode }: OperationStep): Work {
  if (operation)
    return { kind: mode === 'check' ? 'check' : 'run', language: operation.language, primary: operation.primary.name };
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

export function hostOf(machine: string | undefined, records: Records, scope: Scope, formerAddress?: string): Host {
  if (machine === undefined) return { address: 'localhost', variables: [], knownHosts: '' };
  const record = records.get(machine);
  const read = (name: string): Value | undefined =>
    orUnset(() => scope.read({ kind: 'attribute', instance: machine, name }));
  const address = formerAddress ?? addressOf(machine, scope);
  if (!isNode(record) || address === undefined) {
    throw refusal(
      'no-address',
      `its host ${machine} has no public_address or private_address`,
      'Assign one of them, or report it from an operation of the host.',
    );
  }
  const { metadata, properties, attributes } = record.spec;
  const isSetting = (name: string): boolean => name.startsWith('ansible_');
  const variables = new Map<string, Value>(
    metadata.filter(([name]) => isSetting(name)).map(([name, text]) => [name, { ...string(text), authored: true }]),
  );
  for (const { name, capability } of [...properties, ...attributes]) {
    const value = isSetting(name) && !capability ? read(name) : undefined;
    if (value && value.kind !== 'null') variables.set(name, value);
  }
  return {
    address,
    variables: [...variables].map(([name, value]) => [name, isPasswordVariable(name) ? markSensitive(value) : value]),
    knownHosts: record.knownHosts ?? '',
  };
}
