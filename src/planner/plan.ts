import { OperaError, hasErrors, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { Spec, Topology } from '../model/topology.js';
import { refreshReads } from '../records/reads.js';
import { isBegun, newRecord, nextEpoch, type InstanceRecord, type Records } from '../records/record.js';
import type { WantedSpecs } from '../records/views.js';
import type { Change, PlanOptions } from './change.js';
import { decide, type Decisions } from './decide/decide.js';
import { refusals } from './decide/refusals.js';
import { listChanges } from './list-changes.js';
import { applyRenames, namedAfterItself } from './renames.js';
import { BringUp } from './tasks/bring-up.js';
import type { Task } from './tasks/task.js';
import { planTeardown } from './tasks/teardown.js';
import { WantedGraph } from './wanted-graph.js';

/** What the executor runs. */
export interface Schedule {
  /** The records to start from. Those that need no preparing are the very objects that were given. */
  readonly records: Records;
  readonly tasks: readonly Task[];
  readonly wanted: WantedSpecs;
}

export interface Plan extends Schedule {
  readonly changes: readonly Change[];
  readonly warnings: readonly Diagnostic[];
  /** Set if some changes wait for values that the tasks produce: plan again with these options once they have run. */
  readonly next?: PlanOptions;
}

export const NOTHING: Topology = { nodes: [], relationships: [], inputs: [], outputs: [], workflows: [], triggers: [] };

/** The least work that takes the records to the topology. Throws an `OperaError` if that work is forbidden. */
export function plan(recorded: Records, topology: Topology, options: PlanOptions = {}): Plan {
  const destroy = options.destroy === true;
  const layout = new WantedGraph(destroy ? NOTHING : topology);
  const { records, formerIds } = applyRenames(recorded, layout.topology);
  for (const record of refreshReads(records)) records.set(record.spec.id, record);
  if (!destroy && ![...records.values()].some(isBegun)) {
    for (const record of records.values())
      records.set(record.spec.id, { ...record, epoch: 0, unfinishedUpdate: undefined });
  }

  const judgement = decide(records, layout, options);
  const { verdicts } = judgement;
  const epoch = nextEpoch(records);
  const teardown = planTeardown(records, judgement, destroy, epoch);
  const barrier: Task = { after: [...teardown.tasks.keys()], steps: [] };
  const bringUp = new BringUp(records, layout, verdicts, epoch).tasks(teardown.tasks.length + 1, [
    teardown.tasks.length,
  ]);
  const tasks = [...teardown.tasks, barrier, ...bringUp];

  const subjects = [
    ...teardown.nodes.map((down) => ({ down })),
    undefined,
    ...layout.topology.nodes.map(({ id }) => ({ up: id })),
  ];
  const changes = listChanges({ tasks, subjects }, records, layout, judgement, formerIds, destroy);
  const diagnostics = refusals(changes, records, verdicts, options.onImmutable ?? 'replace');
  if (hasErrors(diagnostics) && !options.preview) throw new OperaError(diagnostics);

  const wanted = new Map<string, Spec>();
  for (const [id, verdict] of verdicts) if (!verdict.pending) wanted.set(id, verdict.spec);
  const waits = [...verdicts.values()].some((verdict) => verdict.waits);
  return {
    records: destroy ? records : prepare(records, layout, judgement, epoch),
    tasks,
    wanted,
    changes,
    warnings: [...diagnostics, ...namedAfterItself({ records, formerIds })],
    next: waits ? { onImmutable: options.onImmutable, resume: options.resume, within: judgement.selected } : undefined,
  };
}

/** Gives every wanted instance a record, and notes what is due, so that a resume knows what this run meant to do. */
function prepare(
  records: Records,
  layout: WantedGraph,
  { verdicts, unwanted, forced }: Decisions,
  epoch: number,
): Records {
  const prepared = new Map<string, InstanceRecord>();
  const ready = (record: InstanceRecord): InstanceRecord => {
    const { id } = record.spec;
    const verdict = verdicts.get(id);
    if (!isBegun(record)) {
      const written = record.spec.kind === 'node' ? record.reported : [];
      return verdict ? { ...record, spec: verdict.spec, reported: written } : record;
    }
    if (verdict?.action === 'create' && (record.stage === 'deleting' || record.stage === 'unbinding')) {
      // What an undeploy had reached starts over. It keeps its attributes, as the thing itself may still be there.
      const stage = record.stage === 'deleting' ? 'creating' : 'binding';
      return { ...record, stage, wasStarted: undefined, undeploying: undefined, doneSteps: undefined, epoch };
    }
    const changes = unwanted.has(id) || (verdict !== undefined && verdict.action !== 'keep');
    const kept = verdict?.pending ? { ...record, spec: verdict.spec } : record;
    if (!changes) return kept;
    if (forced.has(id) || record.planned === 'forced-replace') return { ...kept, planned: 'forced-replace' };
    return { ...kept, planned: verdict?.action === 'replace' ? 'replace' : 'change' };
  };
  for (const [id, spec] of layout.specs) {
    const record = records.get(id) ?? (verdicts.has(id) ? newRecord(spec) : undefined);
    if (record) prepared.set(id, ready(record));
  }
  for (const [id, record] of records) if (!prepared.has(id)) prepared.set(id, ready(record));
  return prepared;
}
