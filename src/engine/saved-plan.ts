import { randomBytes } from 'node:crypto';
import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { messageOf, refusal, type OperaError } from '../diagnostics/diagnostic.js';
import { digestsOf, type ContentReader } from '../model/sources.js';
import type { Change } from '../planner/change.js';
import { NO_CIPHER, newCipher, sha256, unlock } from '../storage/cipher.js';
import type { Encryption, Recipe } from '../storage/documents.js';
import type { Desired } from './load.js';
import type { OpenState } from './open-state.js';
import { passphraseOf, type StateOptions, type SteeringOptions } from './options.js';

const FORMAT = 1;
const CONTEXT = 'saved plan';

interface Envelope {
  readonly opera_plan: number;
  readonly encryption?: Encryption;
  readonly sha256: string;
  readonly body: string;
}

/** What the plan was made from. Planning is pure, so the same state and revision give the same plan again. */
interface Body {
  readonly stateVersion: string;
  /** Absent for a local folder. Empty states all have one version, so only this tells them apart. */
  readonly deployment?: string;
  /** Absent for an undeploy. */
  readonly revision?: Recipe;
  /** Base64, by digest. */
  readonly contents: Readonly<Record<string, string>>;
  readonly steering: SteeringOptions;
  readonly changes: readonly string[];
}

export interface SavedPlan extends Body {
  readonly readContent: ContentReader;
}

const summarise = (changes: readonly Change[]): string[] =>
  changes.map(({ action, id, conditional }) => `${conditional ? 'maybe ' : ''}${action} ${id}`);

export async function writeSavedPlan(
  file: string,
  { desired, steering, changes }: { desired?: Desired; steering: SteeringOptions; changes: readonly Change[] },
  { deployment }: OpenState,
  options: StateOptions,
): Promise<void> {
  const contents: Record<string, string> = {};
  let revision: Recipe | undefined;
  if (desired) {
    revision = desired.revision.recipe;
    for (const digest of digestsOf(revision.sources))
      contents[digest] = Buffer.from(await desired.readContent(digest)).toString('base64');
  }
  const passphrase = passphraseOf(options);
  const cipher = passphrase ? newCipher(passphrase) : NO_CIPHER;
  const plain: Body = {
    stateVersion: deployment.version,
    deployment: deployment.store.name,
    revision,
    contents,
    steering,
    changes: summarise(changes),
  };
  const body = cipher.sealText(JSON.stringify(plain), CONTEXT);
  const envelope: Envelope = { opera_plan: FORMAT, encryption: cipher.encryption, sha256: sha256(body), body };

  const draft = `${file}.${randomBytes(4).toString('hex')}.tmp`;
  try {
    await writeFile(draft, JSON.stringify(envelope), { mode: 0o600, flag: 'wx' });
    await rename(draft, file);
  } catch (thrown) {
    await rm(draft, { force: true }).catch(() => undefined);
    throw refusal('unwritable-file', `Cannot write the plan to ${file}: ${messageOf(thrown).replace(draft, file)}`);
  }
}

export async function readSavedPlan(
  file: string,
  { deployment }: OpenState,
  options: StateOptions,
): Promise<SavedPlan> {
  const text = await readFile(file, 'utf8').catch((thrown: unknown) => {
    throw refusal('unreadable-file', `Cannot read the plan ${file}: ${messageOf(thrown)}`);
  });
  const damaged = (): OperaError =>
    refusal('damaged-plan', `${file} is damaged, or is not a saved plan`, "Make one with 'opera plan --out FILE'.");
  const guarded = <Result>(read: () => Result): Result => {
    try {
      return read();
    } catch {
      throw damaged();
    }
  };
  const envelope = guarded(() => JSON.parse(text) as Envelope | null);
  if (typeof envelope?.opera_plan === 'number' && envelope.opera_plan > FORMAT)
    throw refusal('newer-plan', `${file} was saved by a newer opera`, 'Upgrade opera, or plan again.');
  if (envelope?.opera_plan !== FORMAT || typeof envelope.body !== 'string' || sha256(envelope.body) !== envelope.sha256)
    throw damaged();
  const cipher = unlock(envelope.encryption, passphraseOf(options), `the plan ${file}`);
  const body = guarded(() => JSON.parse(cipher.openText(envelope.body, CONTEXT)) as Body);
  if (body.deployment !== deployment.store.name) {
    const [saved, here] = [body.deployment, deployment.store.name].map((name) =>
      name === undefined ? 'a local state folder' : `the deployment '${name}'`,
    );
    throw refusal(
      'wrong-deployment',
      `${file} was saved for ${saved}, not for ${here}`,
      'Run it there, or plan again.',
    );
  }
  if (body.stateVersion !== deployment.version) {
    throw refusal(
      'stale-plan',
      `${file} is stale: the state has changed since it was saved, or is another deployment's`,
      'Plan again.',
    );
  }
  return { ...body, readContent: async (digest) => guarded(() => Buffer.from(body.contents[digest]!, 'base64')) };
}

/** Another release of opera could plan the same revision differently. */
export function checkSavedPlan(file: string, saved: SavedPlan, changes: readonly Change[]): void {
  if (JSON.stringify(summarise(changes)) === JSON.stringify(saved.changes)) return;
  throw refusal('stale-plan', `${file} is stale: its revision now needs other changes than it showed`, 'Plan again.');
}
