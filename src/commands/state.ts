import { refusal } from '../diagnostics/diagnostic.js';
import { suggest } from '../diagnostics/suggest.js';
import { currentUser, beginWriting, withState, requireState, withLockedState } from '../engine/open-state.js';
import { type StateOptions, type WriteOptions } from '../engine/options.js';
import { withSecretsMarked } from '../engine/plan-report.js';
import {
  isBegun,
  isExternal,
  isNode,
  isRelationship,
  newRecord,
  nextEpoch,
  shownState,
  type InstanceRecord,
  type Records,
} from '../records/record.js';
import { mask } from '../secrets/known-secrets.js';
import { attributesOf } from '../storage/xopera/instance-file.js';
import { NULL, list, map, type Value } from '../values/value.js';

export interface InstanceSummary {
  readonly id: string;
  readonly kind: 'node' | 'relationship';
  readonly type: string;
  readonly state: string;
}

export function stateOf(record: InstanceRecord): string {
  if (isExternal(record.spec)) return 'external';
  return record.failed || isNode(record) ? shownState(record) : record.stage;
}

export function listInstances(options: StateOptions = {}): Promise<InstanceSummary[]> {
  return withState(options, async (session) => {
    await requireState(session);
    return [...session.records.values()].map((record) => ({
      id: record.spec.id,
      kind: record.spec.kind,
      type: record.spec.type,
      state: stateOf(record),
    }));
  });
}

/** An instance's attributes, or a list of them if `name` stands for several instances. */
export function showInstance(
  options: StateOptions & { readonly name: string; readonly showSensitive?: boolean },
): Promise<Value> {
  return withState(options, async (session) => {
    await requireState(session);
    const shown = (record: InstanceRecord): Value => {
      const attributes = map(attributesOf(record).map(({ name, value }) => [name, value ?? NULL]));
      return options.showSensitive ? attributes : mask(attributes);
    };
    const found = recordsNamed(options.name, withSecretsMarked(session.records)).map(shown);
    return found.length === 1 ? found[0]! : list(found);
  });
}

export function recordsNamed(name: string, records: Records): InstanceRecord[] {
  const exact = records.get(name);
  const found = exact ? [exact] : [...records.values()].filter(({ spec }) => spec.name === name);
  if (found.length > 0) return found;
  const known = [...records.values()].flatMap(({ spec }) => [spec.name, spec.id]);
  throw refusal(
    'unknown-node',
    `There is no node or instance '${name}'`,
    suggest(name, known) ?? "See 'opera state list'.",
  );
}

/** Forgets instances and their relationships without running anything. The next update creates those that are still wanted. */
export function forgetInstances(
  options: WriteOptions & { readonly names: readonly string[] },
): Promise<{ forgotten: string[]; backup: string }> {
  return withLockedState('state rm', options, async (session) => {
    await requireState(session);
    const { records } = session;
    const ids = new Set(options.names.flatMap((name) => recordsNamed(name, records)).map(({ spec }) => spec.id));
    for (const record of records.values()) {
      if (isRelationship(record) && (ids.has(record.spec.source) || ids.has(record.spec.target)))
        ids.add(record.spec.id);
      if (isNode(record) && isBegun(record) && ids.has(record.spec.host ?? '') && !ids.has(record.spec.id)) {
        throw refusal(
          'still-hosts',
          `${record.spec.id} is hosted on ${record.spec.host}, and cannot outlive it`,
          'Name both to forget both.',
        );
      }
    }
    const ledger = await beginWriting(session, options);
    const backup = await session.writer.backup();
    const epoch = nextEpoch(records);
    for (const id of ids) {
      // A blank record stays, so that those who read the instance learn that its values will be new.
      ledger.put({ ...newRecord(records.get(id)!.spec), epoch });
      ledger.removeFile(id);
    }
    const now = new Date().toISOString();
    const changes = [...ids].map((id) => ({ id, action: 'forget' }));
    ledger.setRun(ledger.nextRun, {
      command: 'state rm',
      user: currentUser(),
      started: now,
      ended: now,
      outcome: 'succeeded',
      revision: ledger.header.revision,
      changes,
    });
    await ledger.commitAndPrune();
    return { forgotten: [...ids], backup };
  });
}
