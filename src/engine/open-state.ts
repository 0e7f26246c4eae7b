import { OperaError, warning } from '../diagnostics/diagnostic.js';
import { putAll } from '../executor/context.js';
import { servingRecords } from '../records/generations.js';
import type { Records } from '../records/record.js';
import { KnownSecrets } from '../secrets/known-secrets.js';
import { redactedError } from '../secrets/redacted-error.js';
import { newCipher, type Cipher } from '../storage/cipher.js';
import type { Header, Revision } from '../storage/documents.js';
import { FORMAT } from '../storage/format/encoder.js';
import { StateReader, damageError } from '../storage/reader.js';
import { resealBlobs } from '../storage/reseal.js';
import type { StateStore, StoreWriter } from '../storage/store.js';
import { StateWriter } from '../storage/writer.js';
import { listed } from '../support/words.js';
import { withLabelledNotes } from '../workflows/positional-notes.js';
import { refuseOtherEnvironment } from './config/keep-apart.js';
import { refuseStateLeftBehind } from './config/left-behind.js';
import type { Desired, LoadDefaults } from './load.js';
import { openNamedStore, withLock, withStore } from './open-store.js';
import { passphraseOf, say, warn, type StateOptions, type WriteOptions } from './options.js';
import { isFromXopera, takeOverFromXopera } from './take-over.js';

/** A deployment that is open for reading, whoever wrote it. */
export interface OpenState extends LoadDefaults {
  readonly reader: StateReader;
  /** They differ from `records` only in positional notes, and after a run was killed while it built a successor. */
  readonly storedRecords: Records;
  readonly revision?: Revision;
  readonly last: Header['last'];
  /** Those of the stored inputs and records. A command adds what it loads, and a run what operations report. */
  readonly secrets: KnownSecrets;
  /** Set if xOpera wrote the state. */
  readonly takenOver?: Desired;
}

export interface LockedState extends OpenState {
  readonly storeWriter: StoreWriter;
}

export async function readState(store: StateStore, options: StateOptions): Promise<StateReader> {
  const { documents, damage } = await store.read();
  if (damage.length > 0) throw damageError(damage);
  const reader = new StateReader(store, documents, passphraseOf(options));
  refuseOtherEnvironment(reader, options);
  return reader;
}

async function openNamedState(store: StateStore, options: StateOptions): Promise<OpenState> {
  const reader = await readState(store, options);
  await checkPlace(reader, options);
  return openState(reader, options);
}

/** Refuses, or warns, if the deployment that the user means may lie elsewhere. */
export async function checkPlace(reader: StateReader, options: StateOptions): Promise<void> {
  const { store } = reader;
  await refuseStateLeftBehind(reader, options);
  const elsewhere = reader.documents.size === 0 ? await store.namesakes?.() : undefined;
  if (elsewhere?.length) {
    const message = `There is no deployment '${store.name}' in this schema, but there is one in ${listed(elsewhere)}`;
    warn(options, [
      warning(
        'other-schema',
        message,
        `To use that one, add options=-csearch_path%3D${elsewhere[0]} to the URL's parameters.`,
      ),
    ]);
  }
}

export async function openState(reader: StateReader, options: StateOptions): Promise<OpenState> {
  const home = reader.store.folder;
  const csarHome = passphraseOf(options) ? undefined : home;
  const takenOver = isFromXopera(reader) ? await takeOverFromXopera(reader, options) : undefined;
  const { revision, readContent } = takenOver ?? reader;
  const { records: storedRecords } = takenOver ?? reader;
  const records = withLabelledNotes(servingRecords(storedRecords), revision?.workflows ?? []);
  const { last } = takenOver ?? reader.header ?? {};
  const secrets = new KnownSecrets().learnFrom({ records, inputs: revision?.recipe.inputs });
  return { reader, home, csarHome, takenOver, records, storedRecords, revision, last, readContent, secrets };
}

export function withState<Result>(
  options: StateOptions,
  use: (state: OpenState) => Promise<Result> | Result,
): Promise<Result> {
  return withStore(openNamedStore(options), async (store) =>
    redactingErrors(await openNamedState(store, options), use),
  );
}

export function withLockedState<Result>(
  command: string,
  options: WriteOptions,
  use: (state: LockedState) => Promise<Result>,
): Promise<Result> {
  return withStore(openNamedStore(options), (store) =>
    withLock(store, command, options, async (storeWriter) =>
      redactingErrors({ ...(await openNamedState(store, options)), storeWriter }, use),
    ),
  );
}

/** An error that is a bug may quote any value, and nobody has chosen its words. */
export async function redactingErrors<State extends OpenState, Result>(
  state: State,
  use: (state: State) => Promise<Result> | Result,
): Promise<Result> {
  try {
    return await use(state);
  } catch (thrown) {
    if (thrown instanceof OperaError) throw thrown;
    throw redactedError(thrown, state.secrets);
  }
}

/** Begins to write. State taken over from xOpera is stored with the first commit. */
export async function beginWriting(
  state: LockedState,
  options: StateOptions,
  cipher = cipherToWrite(state.reader, options),
): Promise<StateWriter> {
  const { reader, storeWriter, records, takenOver, last } = state;
  const stateWriter = new StateWriter(reader, storeWriter, state.storedRecords, cipher);
  putAll(stateWriter, records);
  if (options.config?.environment !== undefined) stateWriter.setHeader({ environment: options.config.environment });
  if (takenOver) {
    await stateWriter.setRevision(takenOver.revision, takenOver.readContent);
    stateWriter.setHeader({ last });
  }
  if (reader.documents.size === 0) return stateWriter;
  if (cipher !== reader.cipher) {
    // Nothing may stay in the clear, or under the old key. After the commit, a kill would leave no sign that the
    // backups must go, so they go first.
    await resealBlobs(reader, stateWriter);
    await storeWriter.deleteBackups();
    await stateWriter.commitAndPrune();
  } else if (reader.isOutdated) {
    const backup = await storeWriter.backup();
    say(
      options,
      `Upgrading the state to format ${FORMAT}, which older releases cannot open. It is kept as it was in ${backup}.`,
    );
  }
  if (cipher.encryption) await storeWriter.showCsar?.(new Map());
  return stateWriter;
}

function cipherToWrite({ cipher }: StateReader, options: StateOptions): Cipher {
  const passphrase = passphraseOf(options);
  return passphrase && !cipher.encryption ? newCipher(passphrase) : cipher;
}
