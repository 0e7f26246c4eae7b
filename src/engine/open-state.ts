import { statSync } from 'node:fs';
import { hostname, userInfo } from 'node:os';
import { OperaError, error, refusal, type Diagnostic } from '../diagnostics/diagnostic.js';
import { suggest } from '../diagnostics/suggest.js';
import { destroys, type Change } from '../planner/change.js';
import type { Header, Revision } from '../storage/documents.js';
import { StateReader, damageError } from '../storage/reader.js';
import type { StateStore, StoreWriter } from '../storage/store.js';
import { StateWriter } from '../storage/writer.js';
import { openStore } from '../stores/open.js';
import type { LoadDefaults, Desired } from './load.js';
import { environmentOf, passphraseOf, type Question, type StateOptions, type WriteOptions } from './options.js';
import type { PlanReport } from './plan-report.js';
import { isXoperas, takeOver } from './take-over.js';

/** A deployment that is open for reading, whoever wrote it. */
export interface OpenState extends LoadDefaults {
  readonly deployment: StateReader;
  readonly revision?: Revision;
  readonly last: Header['last'];
  /** Set if xOpera wrote the state. */
  readonly takenOver?: Desired;
}

export const LOST_REVISION_HINT =
  "Name the deployed template and its inputs, as in 'opera state repair service.yaml -i inputs.yaml'.";

export interface LockedState extends OpenState {
  readonly writer: StoreWriter;
}

export function stateUrlOf(options: StateOptions): string | undefined {
  return options.stateUrl || environmentOf(options).OPERA_STATE_URL || undefined;
}

function deploymentNameOf(options: StateOptions): string | undefined {
  return options.deployment || environmentOf(options).OPERA_DEPLOYMENT || undefined;
}

export function openShared(options: StateOptions, url: string): Promise<StateStore> {
  return (options.backends?.openStore ?? openStore)({ url, deployment: deploymentNameOf(options) ?? 'default' });
}

/** A folder that is named wins over the environment. */
export function openState(options: StateOptions): Promise<StateStore> {
  const { instancePath } = options;
  const url = stateUrlOf(options);
  if (instancePath === undefined && url) return openShared(options, url);
  // A pipeline whose URL is an unset secret must not deploy everything again into a fresh folder.
  const name = instancePath === undefined ? deploymentNameOf(options) : options.deployment;
  if (!url && (name || options.stateUrl === '')) {
    throw refusal(
      'no-state-url',
      name ? `The deployment '${name}' is in a database, but no state URL is given` : 'The state URL is empty',
      'Give --state-url, or set OPERA_STATE_URL. For local state, unset OPERA_DEPLOYMENT or name a folder with -p.',
    );
  }
  if (instancePath !== undefined && !statSync(instancePath, { throwIfNoEntry: false })?.isDirectory()) {
    throw refusal(
      'no-state-folder',
      `The state folder ${instancePath} does not exist`,
      'Check the path, or make the folder first.',
    );
  }
  return (options.backends?.openStore ?? openStore)({ folder: instancePath ?? '.opera' });
}

export async function using<Result>(
  opening: Promise<StateStore>,
  use: (store: StateStore) => Promise<Result>,
): Promise<Result> {
  const store = await opening;
  try {
    return await use(store);
  } finally {
    await store.close();
  }
}

export async function locked<Result>(
  store: StateStore,
  command: string,
  options: WriteOptions,
  use: (writer: StoreWriter) => Promise<Result>,
): Promise<Result> {
  const holder = {
    command,
    user: currentUser(),
    machine: hostname(),
    pid: process.pid,
    since: new Date().toISOString(),
  };
  const writer = await store.lock(holder, options.lockTimeout ?? 0, options.signal);
  try {
    return await use(writer);
  } finally {
    await writer.release();
  }
}

export function currentUser(): string {
  try {
    return userInfo().username;
  } catch {
    // Containers often run under a uid that has no name.
    return `uid ${process.getuid?.() ?? 'unknown'}`;
  }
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

/** In a database, no state is most likely a misspelt name. */
export async function unknownDeployment({ store, documents }: StateReader): Promise<Diagnostic | undefined> {
  const known = documents.size > 0 ? undefined : await store.deployments?.();
  if (!known) return undefined;
  const hints = [
    suggest(store.name!, known),
    known.length > 0 ? `It holds: ${known.join(', ')}.` : 'It holds none yet.',
  ];
  const message = `There is no deployment '${store.name}' in ${store.location}`;
  return error('unknown-deployment', message, hints.filter(Boolean).join(' '));
}

export async function refuseUnknownDeployment({ deployment }: OpenState): Promise<void> {
  const problem = await unknownDeployment(deployment);
  if (problem) throw new OperaError([problem]);
}

/** Nothing if nothing was deployed. A misspelt deployment and a lost revision must not pass for that. */
export async function deployedRevision(session: OpenState): Promise<Revision | undefined> {
  await refuseUnknownDeployment(session);
  if (session.revision || session.records.size === 0) return session.revision;
  throw refusal('lost-revision', 'The deployed revision is lost', LOST_REVISION_HINT);
}

export async function requireState(session: OpenState): Promise<Revision> {
  const revision = await deployedRevision(session);
  if (revision) return revision;
  throw refusal(
    'no-state',
    'There is no root_file in storage.',
    "Nothing is deployed here yet: run 'opera deploy TEMPLATE' first.",
  );
}

export async function confirm(options: WriteOptions, question: Question): Promise<void> {
  if ((await options.confirm?.(question)) === false) throw refusal('declined', 'Cancelled; nothing was changed');
}

export async function confirmPlan(options: WriteOptions, changes: readonly Change[], plan: PlanReport): Promise<void> {
  if (changes.some(destroys)) await confirm(options, { text: 'This plan destroys instances.', plan });
}
