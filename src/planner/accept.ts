import { refusal } from '../diagnostics/diagnostic.js';
import { operationOf } from '../model/lifecycle.js';
import type { Spec, Topology } from '../model/topology.js';
import { observeReads } from '../records/reads.js';
import { isBegun, type FormerAddress, type InstanceRecord, type Records, type Staleness } from '../records/record.js';
import { withPatches } from '../records/transitions.js';
import { CurrentView, recordedRead } from '../records/views.js';
import { unlessEmpty } from '../support/lists.js';
import { sameValue } from '../values/meaning.js';
import { ANY } from '../values/schema.js';
import { compare } from './compare/instance.js';
import { nameOf } from './decide/reasons.js';
import { instancesNamed } from './decide/selection.js';
import { WantedGraph } from './wanted-graph.js';

export interface Acceptance {
  /** The record as it is to be stored. */
  readonly record: InstanceRecord;
  /** What no longer counts as a difference. */
  readonly accepted: readonly string[];
}

/**
 * Records nodes and their relationships as if they had been applied from the topology. No stage changes, and neither
 * does a host or a requirement. Without names it takes every node that is both deployed and wanted.
 */
export function accept(records: Records, topology: Topology, names: readonly string[] | undefined): Acceptance[] {
  const wantedGraph = new WantedGraph(topology);
  const requirementOf = (spec: Spec | undefined): unknown => spec?.kind === 'relationship' && spec.requirement;
  const isAcceptable = (id: string): boolean => {
    const [record, wanted] = [records.get(id), wantedGraph.specs.get(id)];
    return isBegun(record) && wanted !== undefined && requirementOf(wanted) === requirementOf(record?.spec);
  };
  const ids = names
    ? [...instancesNamed(names, 'state accept', records, wantedGraph)]
    : topology.nodes.map(({ id }) => id);
  const refused = names?.find(
    (name) => ![...instancesNamed([name], 'state accept', records, wantedGraph)].some(isAcceptable),
  );
  if (refused !== undefined) {
    throw refusal(
      'not-deployed',
      `${refused} is not both deployed and in the template, so there is nothing to accept`,
      "See 'opera state list', and name the template that declares it with --template.",
    );
  }

  const specs = ids
    .filter(isAcceptable)
    .flatMap((id) => [wantedGraph.specs.get(id)!, ...wantedGraph.outgoing(id)])
    .filter(({ id }) => isAcceptable(id))
    .map((wanted) => onRecordedHost(wanted, records.get(wanted.id)!.spec));
  const wantedView = new CurrentView(records, wantedGraph.specs);
  const acceptedView = new CurrentView(records, new Map(specs.map((spec) => [spec.id, spec])));
  const acceptances = specs.map((spec): Acceptance => {
    const record = records.get(spec.id)!;
    // What a failed teardown has deleted already can be read only from the record.
    const reads = observeReads(spec, wantedView).map((now) =>
      now.producerEpoch === undefined || isBegun(records.get(now.read.instance))
        ? now
        : (recordedRead(record, now.read) ?? now),
    );
    const applied = { ...record, spec, reads };
    const { fields, patches } = compare(record, spec, (read) => recordedRead(applied, read)?.value, false);
    // An attribute's edit may not be recorded yet. Until it is, the instance counts as built with the edited value.
    const ahead = reads.flatMap(({ read, value, producerEpoch }): Staleness[] =>
      producerEpoch === undefined || sameValue(wantedView.observe(read).value, acceptedView.observe(read).value, ANY)
        ? []
        : [{ kind: 'read', read, built: value }],
    );
    return {
      record: { ...withPatches(applied, patches), ...NOTHING_DUE, stale: unlessEmpty(ahead) },
      accepted: [...new Set(fields.map(nameOf)), ...marksOf(record)],
    };
  });
  return [...acceptances, ...guestsOfMovedHosts(records, new Set(specs.map(({ id }) => id)))];
}

/** Accepting a host says that its new address leads to the same machine, which holds for all that it hosts. */
function guestsOfMovedHosts(records: Records, accepted: ReadonlySet<string>): Acceptance[] {
  return [...records.values()].flatMap((record) => {
    const { spec, formerAddresses = [] } = record;
    const settled = accepted.has(spec.id) ? [] : formerAddresses.filter(({ machine }) => accepted.has(machine));
    if (settled.length === 0) return [];
    const left = unlessEmpty(formerAddresses.filter((former) => !settled.includes(former)));
    return [{ record: { ...record, formerAddresses: left }, accepted: settled.map(newAddressOf) }];
  });
}

const newAddressOf = ({ machine }: FormerAddress): string => `the new address of ${machine}`;

const NOTHING_DUE = {
  formerAddresses: undefined,
  planned: undefined,
  unfinishedUpdate: undefined,
  beforeRefresh: undefined,
  restored: undefined,
  gone: undefined,
} satisfies Partial<InstanceRecord>;

function marksOf({ planned, unfinishedUpdate, beforeRefresh, stale, gone, formerAddresses }: InstanceRecord): string[] {
  return [
    ...(formerAddresses ?? []).map(newAddressOf),
    ...(beforeRefresh ?? []).map(({ name }) => `the refreshed ${name}`),
    ...(stale ?? []).map((mark) =>
      mark.kind === 'read' ? `the new ${mark.read.name} of ${mark.read.instance}` : `the new ${mark.target}`,
    ),
    ...(planned === 'forced-replace' ? ['that it is not replaced'] : []),
    ...(unfinishedUpdate ? ['that its update is done'] : []),
    ...(gone ? ['that it exists'] : []),
  ];
}

/** The instance is where it was built, so a new host stays a change. */
function onRecordedHost(wanted: Spec, recorded: Spec): Spec {
  const operations = wanted.operations.map((operation) => {
    const moved = wanted.kind === 'node' && recorded.kind === 'node' && operation.host === wanted.machine;
    const host = operationOf(recorded, operation.name)?.host ?? (moved ? recorded.machine : operation.host);
    return operation.host === undefined || host === operation.host ? operation : { ...operation, host };
  });
  if (wanted.kind === 'node' && recorded.kind === 'node')
    return { ...wanted, operations, host: recorded.host, machine: recorded.machine };
  return { ...wanted, operations };
}
