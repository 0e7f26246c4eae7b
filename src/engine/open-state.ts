import type { Header, Revision } from '../storage/documents.js';
import { StateReader, damageError } from '../storage/reader.js';
import type { StateStore, StoreWriter } from '../storage/store.js';
import { StateWriter } from '../storage/writer.js';
import type { Desired, LoadDefaults } from './load.js';
import { locked, openState, using } from './open-store.js';
import { passphraseOf, type StateOptions, type WriteOptions } from './options.js';
import { isXoperas, takeOver } from './take-over.js';

/** A deployment that is open for reading, whoever wrote it. */
export interface OpenState extends LoadDefaults {
  readonly deployment: StateReader;
  readonly revision?: Revision;
  readonly last: Header['last'];
  /** Set if xOpera wrote the state. */
  readonly takenOver?: Desired;
}

export interface LockedState extends OpenState {
  readonly writer: StoreWriter;
}

export async function readDeployment(store: StateStore, options: StateOptions): Promise<StateReader> {
  const { documents, damage } = await store.read();
  if (damage.length > 0) throw damageError(damage);
  return new StateReader(store, documents, passphraseOf(options));
}

export async function sessionOn(deployment: StateReader, options: StateOptions): Promise<OpenState> {
  const home = deployment.store.folder;
  const csarHome = passphraseOf(options) ? undefined : home;
  if (isXoperas(deployment)) {
    const taken = await takeOver(deployment, options);
    return {
      deployment,
      home,
      csarHome,
      takenOver: taken,
      records: taken.records,
      revision: taken.revision,
      last: taken.last,
      readContent: taken.readContent,
    };
  }
  const { records, revision, header, readContent } = deployment;
  return { deployment, home, csarHome, records, revision, last: header?.last, readContent };
}

export function withState<Result>(
  options: StateOptions,
  use: (session: OpenState) => Promise<Result> | Result,
): Promise<Result> {
  return using(openState(options), async (store) =>
    use(await sessionOn(await readDeployment(store, options), options)),
  );
}

export function withLockedState<Result>(
  command: string,
  options: WriteOptions,
  use: (session: LockedState) => Promise<Result>,
): Promise<Result> {
  return using(openState(options), (store) =>
    locked(store, command, options, async (writer) =>
      use({ ...(await sessionOn(await readDeployment(store, options), options)), writer }),
    ),
  );
}

/** Begins to write. State taken over from xOpera is stored with the first commit. */
export async function beginWriting(session: LockedState, options: StateOptions): Promise<StateWriter> {
  const { deployment, writer, records, takenOver, last } = session;
  const ledger = new StateWriter(deployment, writer, records, passphraseOf(options));
  if (takenOver) {
    await ledger.setRevision(takenOver.revision, takenOver.readContent);
    ledger.setHeader({ last });
  }
  if (ledger.cipher !== deployment.cipher && deployment.documents.size > 0) {
    // The passphrase is new, and nothing that was stored in the clear may stay.
    await ledger.commitAndPrune();
    await writer.deleteBackups();
    await writer.showCsar?.(new Map());
  }
  return ledger;
}
