import { isSetAside } from '../../model/instance-id.js';
import type { Spec } from '../../model/topology.js';
import { deployNotesOf, isBegun, newRecord, type InstanceRecord, type Records } from '../../records/record.js';
import { unlessEmpty } from '../../support/lists.js';
import { isSpared } from '../decide/causes.js';
import { decisionOf } from '../decide/decide.js';
import type { Decision } from '../decide/decision.js';
import type { Planning } from './planning.js';

/** Gives every wanted instance a record, and notes what is planned, so that a resume knows what this run meant to do. */
export function prepareRecords({ records, wantedGraph, decisions, epoch, superseded, deferred }: Planning): Records {
  const { unwanted, forced } = decisions;
  const prepared = new Map<string, InstanceRecord>();
  const ready = (record: InstanceRecord): InstanceRecord => {
    const { id } = record.spec;
    if (isSetAside(id)) return record;
    const decision = decisionOf(decisions, id);
    if (!isBegun(record)) {
      const reported = record.spec.kind === 'node' ? record.reported : [];
      return decision ? { ...record, spec: decision.spec, reported } : record;
    }
    if (decision?.action === 'create' && (record.stage === 'deleting' || record.stage === 'unbinding')) {
      // What an undeploy had reached starts over. It keeps its attributes, as the thing itself may still be there.
      const stage = record.stage === 'deleting' ? 'creating' : 'binding';
      const cleared = {
        wasStarted: undefined,
        undeploying: undefined,
        doneSteps: undefined,
        formerAddresses: undefined,
      };
      return { ...record, ...cleared, stage, epoch };
    }
    const changes = unwanted.has(id) || (decision !== undefined && decision.action !== 'keep');
    const marked = decision ? withStaleness(record, decision) : record;
    const kept = decision?.settlement.kind === 'hold' ? { ...marked, spec: decision.spec } : marked;
    if (!changes) return kept;
    if (forced.has(id) || record.planned === 'forced-replace') return { ...kept, planned: 'forced-replace' };
    return { ...kept, planned: decision?.action === 'replace' ? 'replace' : 'change' };
  };
  // A part-built node counts as built on each binding that has a record, so a new one gets none before the node's round.
  const comesLater = (spec: Spec): boolean => {
    if (spec.kind !== 'relationship' || !deferred.has(spec.source)) return false;
    const source = records.get(spec.source);
    return isBegun(source) && !source?.wasStarted;
  };
  for (const [id, spec] of wantedGraph.specs) {
    const record = records.get(id) ?? (decisionOf(decisions, id) && !comesLater(spec) ? newRecord(spec) : undefined);
    if (record) prepared.set(id, ready(record));
  }
  for (const id of superseded) {
    const spec = decisions.relationships.get(id)?.spec;
    if (spec && isSpared(decisions.nodes.get(spec.source), spec))
      prepared.set(id, { ...prepared.get(id)!, planned: 'replace' });
  }
  for (const [id, record] of records) if (!prepared.has(id)) prepared.set(id, ready(record));
  return prepared;
}

/** Noted first, as nothing shows the move once its producer has taken the edit or been created again. */
function withStaleness(record: InstanceRecord, decision: Decision): InstanceRecord {
  const marks = [...decision.stale.applies, ...decision.stale.left];
  return marks.length === 0 ? record : { ...record, stale: marks };
}

/** An undeploy calls off an unfinished `deploy` workflow, whose notes would no longer be true. */
export function withoutDeployNotes(records: Records): Records {
  const without = (record: InstanceRecord): InstanceRecord => {
    const notes = deployNotesOf(record);
    return notes
      ? { ...record, doneSteps: unlessEmpty(record.doneSteps!.filter((step) => !notes.includes(step))) }
      : record;
  };
  return new Map([...records].map(([key, record]) => [key, without(record)]));
}
