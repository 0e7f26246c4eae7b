import { existsSync } from 'node:fs';
import { OperaError, refusal } from '../diagnostics/diagnostic.js';
import { digestsOf } from '../model/sources.js';
import { Deployment } from '../state/deployment.js';
import { withEdits } from '../state/edits.js';
import { KEYS } from '../state/format.js';
import { filesOf } from '../state/retention.js';
import type { Damage } from '../state/store.js';
import { loadDesired } from './desired.js';
import { passphraseOf, say, type WriteOptions } from './options.js';
import {
  locked,
  openLedger,
  openState,
  readDeployment,
  requireState,
  sessionOn,
  using,
  type WriteSession,
} from './session.js';

export interface RepairOptions extends WriteOptions {
  /** Attribute values that were edited in instance files are stored, where they would be taken back. */
  readonly keepEdits?: boolean;
}

/** Rebuilds damaged files from the last commit. `backup` is absent if nothing was damaged. */
export function repairState(options: RepairOptions = {}): Promise<{ repaired: string[]; backup?: string }> {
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
      if (documents.size === 0 && !backup) await requireState(session);

      const lost = await lostFiles(session);
      if (lost.length > 0) {
        backup ??= await writer.backup();
        await restoreFiles(lost, session, options);
      }
      if (options.keepEdits)
        await keepEdits(found.damage, { ...session, deployment: await readDeployment(store, options) }, options);
      return {
        repaired: [...found.damage.map(({ file }) => file), ...lost.map((digest) => `the stored file ${digest}`)],
        backup,
      };
    }),
  );
}

async function keepEdits(damage: readonly Damage[], session: WriteSession, options: WriteOptions): Promise<void> {
  const ledger = await openLedger(session, options);
  for (const { key, found } of damage) {
    const before = key?.startsWith(KEYS.instance) ? session.records.get(key.slice(KEYS.instance.length)) : undefined;
    if (!key || !before || found === undefined) continue;
    const { record, names } = withEdits(before, session.deployment.documents.get(key)!, found);
    ledger.put(record);
    if (names.length > 0) say(options, `Kept the edits to ${names.join(', ')} of ${record.spec.id}.`);
  }
  await ledger.commit();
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
