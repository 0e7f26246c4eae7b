import { existsSync } from 'node:fs';
import { OperaError, refusal } from '../diagnostics/diagnostic.js';
import { suggest } from '../diagnostics/suggest.js';
import { digestsOf } from '../model/sources.js';
import { Deployment } from '../state/deployment.js';
import { attributesOf } from '../state/instance-file.js';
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
} from '../state/record.js';
import { filesOf } from '../state/retention.js';
import { mask } from '../values/secrets.js';
import { NULL, list, map, type Value } from '../values/value.js';
import { loadDesired } from './desired.js';
import { passphraseOf, type StateOptions, type WriteOptions } from './options.js';
import { withSecretsMarked } from './report.js';
import {
  currentUser,
  locked,
  openLedger,
  openState,
  reading,
  requireState,
  sessionOn,
  using,
  writing,
  type WriteSession,
} from './session.js';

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
  return reading(options, async (session) => {
    await requireState(session, options);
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
  return reading(options, async (session) => {
    await requireState(session, options);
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
  return writing('state rm', options, async (session) => {
    await requireState(session, options);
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
    const ledger = await openLedger(session, options);
    const backup = await session.writer.backup();
    const changedAt = nextEpoch(records);
    for (const id of ids) {
      // A blank record stays, so that those who read the instance learn that its values will be new.
      ledger.put({ ...newRecord(records.get(id)!.spec), changedAt });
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

/** Rebuilds damaged files from the last commit. `backup` is absent if nothing was damaged. */
export function repairState(options: WriteOptions = {}): Promise<{ repaired: string[]; backup?: string }> {
  return using(openState(options), (store) =>
    locked(store, 'state repair', options, async (writer) => {
      const found = await store.read();
      let backup = found.damage.length > 0 ? await writer.backup() : undefined;
      if (backup) await writer.repair();
      const { documents } = backup ? await store.read() : found;
      const session = {
        ...(await sessionOn(new Deployment(store, documents, passphraseOf(options)), options)),
        writer,
      };
      if (documents.size === 0 && !backup) await requireState(session, options);

      const lost = await lostFiles(session);
      if (lost.length > 0) {
        backup ??= await writer.backup();
        await restoreFiles(lost, session, options);
      }
      return {
        repaired: [...found.damage.map(({ file }) => file), ...lost.map((digest) => `the stored file ${digest}`)],
        backup,
      };
    }),
  );
}

async function lostFiles({ records, revision, readContent }: WriteSession): Promise<string[]> {
  const lost: string[] = [];
  for (const digest of filesOf(records, revision ? [revision] : [])) {
    await readContent(digest).catch((thrown: unknown) => {
      if (!(thrown instanceof OperaError)) throw thrown;
      lost.push(digest);
    });
  }
  return lost;
}

async function restoreFiles(lost: readonly string[], session: WriteSession, options: WriteOptions): Promise<void> {
  const origin = session.revision!.sources.template.origin;
  const desired = existsSync(origin)
    ? await loadDesired({ env: options.env, template: origin, ...session.revision!.settings }, session)
    : undefined;
  const available = new Set(desired ? digestsOf(desired.revision.sources) : []);
  if (!desired || !lost.every((digest) => available.has(digest))) {
    throw refusal(
      'damaged-state',
      `${lost.length} stored file(s) are lost, and ${origin} no longer has them as they were`,
      'Put the deployed version of the template there, and repair again.',
    );
  }
  const ledger = await openLedger(session, options);
  await ledger.storeFiles(lost, desired.readContent, true);
  await ledger.commit();
}
