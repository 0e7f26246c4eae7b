import type { Scope } from '../functions/evaluate.js';
import { idOfKey, isSetAside } from '../model/instance-id.js';
import { inventoryName } from '../model/project.js';
import type { Field, Spec } from '../model/topology.js';
import type { OperationStep } from '../planner/tasks/task.js';
import { addressOf } from '../records/address.js';
import { orUnset } from '../records/fields.js';
import { isNode, isServing, type Records } from '../records/record.js';
import { groupBy } from '../support/group-by.js';
import type { Read } from '../values/expression.js';
import { map, string, type Entries, type Value } from '../values/value.js';
import type { SpecOf } from './ephemeral.js';
import { settingsOf } from './request.js';
import type { ProjectRun } from './runner.js';

// What a playbook of an Ansible project is told, besides its inputs.

/** The nodes that `tosca` describes for a call, by the member that each goes under. */
export function describedBy({ spec }: OperationStep): [member: string, id: string][] {
  return spec.kind === 'node'
    ? []
    : [
        ['source', spec.source],
        ['target', spec.target],
      ];
}

/** The reads behind an instance's part of `tosca`. Every property is an attribute too, as in TOSCA. */
export function toscaReads({ id, properties, attributes }: Spec): Read[] {
  const own = (fields: readonly Field[]): Set<string> =>
    new Set(fields.flatMap(({ name, capability, hidden }) => (capability || hidden ? [] : [name])));
  return [
    ...[...own(properties)].map((name): Read => ({ kind: 'property', instance: id, name })),
    ...[...own([...properties, ...attributes])].map((name): Read => ({ kind: 'attribute', instance: id, name })),
  ];
}

export function toscaVariable(call: OperationStep, scope: Scope, specOf: SpecOf): Entries {
  if (!call.operation?.project) return [];
  const describe = (spec: Spec): [string, Value][] => {
    const reads = toscaReads(spec);
    const values = (kind: Read['kind']): Value =>
      map(
        reads.flatMap((read) => {
          const value = read.kind === kind ? orUnset(() => scope.read(read)) : undefined;
          return value ? [[read.name, value] as const] : [];
        }),
      );
    return [
      ['id', string(idOfKey(spec.id))],
      ['name', string(spec.name)],
      ['properties', values('property')],
      ['attributes', values('attribute')],
    ];
  };
  const ends = describedBy(call).flatMap(([member, id]) => {
    const spec = specOf(id);
    return spec ? [[member, map(describe(spec))] as const] : [];
  });
  return [['tosca', map([...describe(call.spec), ...ends])]];
}

/** The started hosts, less the one that a call runs on. Each is also in the groups of the nodes that run on it. */
export function otherHosts(own: string | undefined, records: Records, scope: Scope): ProjectRun['others'] {
  const started = [...records.values()]
    .filter(isNode)
    .filter((record) => isServing(record) && !isSetAside(record.spec.id));
  const guests = groupBy(
    started.filter(({ spec }) => !spec.inventory?.isHost),
    ({ spec }) => spec.machine,
  );
  return started.flatMap((record) => {
    const { spec, knownHosts = '' } = record;
    const address = spec.inventory?.isHost && spec.id !== idOfKey(own ?? '') ? addressOf(spec.id, scope) : undefined;
    if (address === undefined) return [];
    const groups = [record, ...(guests.get(spec.id) ?? [])].flatMap((each) => each.spec.inventory?.groups ?? []);
    return {
      name: inventoryName(spec.id),
      groups: [...new Set(groups)],
      address,
      variables: settingsOf(spec, scope),
      knownHosts,
    };
  });
}
