import { OperaError, hasErrors, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { Topology } from '../model/topology.js';
import { refreshReads } from '../records/reads.js';
import { isBegun, nextEpoch, type Records } from '../records/record.js';
import type { Change, PlanOptions } from './change.js';
import { allDecisions, decide } from './decide/decide.js';
import { waits } from './decide/decision.js';
import { refusals } from './decide/refusals.js';
import { findSpared, staleWarnings } from './decide/warnings.js';
import { noteFormerAddresses } from './former-addresses.js';
import { listChanges } from './list-changes.js';
import { applyRenames, namedAfterItself } from './renames.js';
import { addBringUp } from './tasks/bring-up.js';
import { RULES } from './tasks/edges.js';
import { TaskGraph, type Planning } from './tasks/graph.js';
import { prepareRecords } from './tasks/prepare-records.js';
import type { Schedule } from './tasks/task.js';
import { addTeardown } from './tasks/teardown.js';
import { WantedGraph } from './wanted-graph.js';

export interface Plan extends Schedule {
  readonly changes: readonly Change[];
  readonly warnings: readonly Diagnostic[];
  /** The nodes that outlive a replaced target if what they read stays the same, each with that target. */
  readonly spared: ReadonlyMap<string, string>;
  /** Set if some changes wait for values that the tasks produce: plan again with these options once they have run. */
  readonly next?: PlanOptions;
}

export const NOTHING: Topology = { nodes: [], relationships: [], inputs: [], outputs: [], workflows: [], triggers: [] };

/**
 * The least work that takes the records to the topology. Throws an `OperaError` if that work is forbidden.
 * `compare/` finds what differs, `decide/` what becomes of each instance, and `tasks/` the steps and their order.
 */
export function plan(recorded: Records, topology: Topology, options: PlanOptions = {}): Plan {
  const destroy = options.destroy === true;
  const wantedGraph = new WantedGraph(destroy ? NOTHING : topology);
  const { records, formerIds } = applyRenames(recorded, wantedGraph.topology);
  for (const record of refreshReads(records)) records.set(record.spec.id, record);
  if (!destroy && ![...records.values()].some(isBegun)) {
    for (const record of records.values())
      records.set(record.spec.id, { ...record, epoch: 0, unfinishedUpdate: undefined });
  }

  const decisions = decide(records, wantedGraph, options);
  const planning: Planning = { records, wantedGraph, decisions, epoch: nextEpoch(records), destroy };
  const graph = new TaskGraph();
  addTeardown(graph, planning);
  addBringUp(graph, planning);
  for (const rule of RULES) rule(graph, planning);

  const changes = listChanges(graph.tasks, planning, formerIds);
  const diagnostics = refusals(changes, records, decisions.nodes, options.onImmutable ?? 'replace');
  if (hasErrors(diagnostics) && !options.preview) throw new OperaError(diagnostics);

  const all = allDecisions(decisions);
  const later = { onImmutable: options.onImmutable, resume: options.resume, within: decisions.selected };
  const wanted = new Map(
    all.filter(({ settlement }) => settlement.kind === 'adopt').map(({ spec }) => [spec.id, spec]),
  );
  const prepared = noteFormerAddresses(destroy ? records : prepareRecords(planning), wanted, changes);
  return {
    records: prepared.records,
    tasks: graph.tasks,
    wanted,
    changes,
    warnings: [
      ...diagnostics,
      ...staleWarnings(decisions, wantedGraph),
      ...namedAfterItself({ records, formerIds }),
      ...prepared.warnings,
    ],
    spared: findSpared(records, decisions, wantedGraph),
    next: all.some(waits) ? later : undefined,
  };
}
