import { mapReads } from '../model/expression.js';
import type { Field, Spec } from '../model/topology.js';
import type { InstanceRecord } from './record.js';

type Rename = (id: string) => string;

/** The same record with every instance id in it, its own included, renamed. */
export function renameIn(record: InstanceRecord, rename: Rename): InstanceRecord {
  return {
    ...record,
    spec: renameInSpec(record.spec, rename),
    stale: record.stale?.map((mark) =>
      mark.kind === 'read'
        ? { ...mark, read: { ...mark.read, instance: rename(mark.read.instance) } }
        : { ...mark, target: rename(mark.target) },
    ),
    formerAddresses: record.formerAddresses?.map((former) => ({ ...former, machine: rename(former.machine) })),
    reads: record.reads.map((recorded) => ({
      ...recorded,
      read: { ...recorded.read, instance: rename(recorded.read.instance) },
    })),
  };
}

function renameInSpec(spec: Spec, rename: Rename): Spec {
  const fields = (all: readonly Field[]): Field[] =>
    all.map((field) => ({
      ...field,
      expression: mapReads(field.expression, (read) => ({ ...read, instance: rename(read.instance) })),
    }));
  const common = {
    id: rename(spec.id),
    properties: fields(spec.properties),
    attributes: fields(spec.attributes),
    operations: spec.operations.map((operation) => ({
      ...operation,
      inputs: fields(operation.inputs),
      outputs: operation.outputs.map((output) => ({ ...output, instance: rename(output.instance) })),
      host: operation.host && rename(operation.host),
    })),
  };
  if (spec.kind === 'relationship')
    return { ...spec, ...common, source: rename(spec.source), target: rename(spec.target) };
  return {
    ...spec,
    ...common,
    host: spec.host && rename(spec.host),
    machine: spec.machine && rename(spec.machine),
    after: spec.after.map(rename),
  };
}
