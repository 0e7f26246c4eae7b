import { randomBytes } from 'node:crypto';
import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { messageOf, refusal } from '../diagnostics/diagnostic.js';
import { digestsOf, type ContentReader } from '../model/sources.js';
import type { Change } from '../planner/change.js';
import type { PlanBody } from '../storage/documents.js';
import {
  decodePlanContent,
  decodeSavedPlan,
  encodePlanContent,
  encodeSavedPlan,
} from '../storage/format/saved-plan.js';
import type { Desired } from './load.js';
import type { OpenState } from './open-state.js';
import { passphraseOf, type StateOptions, type SteeringOptions } from './options.js';

export interface SavedPlan extends PlanBody {
  readonly readContent: ContentReader;
}

const summarise = (changes: readonly Change[]): string[] =>
  changes.map(({ action, id, conditional }) => `${conditional ? 'maybe ' : ''}${action} ${id}`);

export async function writeSavedPlan(
  file: string,
  { desired, steering, changes }: { desired?: Desired; steering: SteeringOptions; changes: readonly Change[] },
  { reader: deployment }: OpenState,
  options: StateOptions,
): Promise<void> {
  const contents: Record<string, string> = {};
  if (desired) {
    for (const digest of digestsOf(desired.revision.recipe.sources))
      contents[digest] = encodePlanContent(await desired.readContent(digest));
  }
  const body: PlanBody = {
    stateVersion: deployment.version,
    deployment: deployment.store.name,
    environment: options.config?.environment ?? deployment.header?.environment,
    revision: desired?.revision.recipe,
    contents,
    steering,
    changes: summarise(changes),
  };
  const text = encodeSavedPlan(body, passphraseOf(options));

  const temporary = `${file}.${randomBytes(4).toString('hex')}.tmp`;
  try {
    await writeFile(temporary, text, { mode: 0o600, flag: 'wx' });
    await rename(temporary, file);
  } catch (thrown) {
    await rm(temporary, { force: true }).catch(() => undefined);
    throw refusal('unwritable-file', `Cannot write the plan to ${file}: ${messageOf(thrown).replace(temporary, file)}`);
  }
}

export async function readSavedPlan(
  file: string,
  { reader: deployment }: OpenState,
  options: StateOptions,
): Promise<SavedPlan> {
  const text = await readFile(file, 'utf8').catch((thrown: unknown) => {
    throw refusal('unreadable-file', `Cannot read the plan ${file}: ${messageOf(thrown)}`);
  });
  const body = decodeSavedPlan(text, passphraseOf(options), file);
  const environment = options.config?.environment ?? deployment.header?.environment;
  if (body.environment !== environment) {
    const [saved, here] = [body.environment, environment].map((name) =>
      name === undefined ? 'no environment' : `the environment '${name}'`,
    );
    throw refusal(
      'wrong-environment',
      `${file} was saved for ${saved}, but this command is for ${here}`,
      'Run it there, or plan again.',
    );
  }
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
  return { ...body, readContent: async (digest) => decodePlanContent(body, digest, file) };
}

/** Another release of opera could plan the same revision differently. */
export function checkSavedPlan(file: string, saved: SavedPlan, changes: readonly Change[]): void {
  if (JSON.stringify(summarise(changes)) === JSON.stringify(saved.changes)) return;
  throw refusal('stale-plan', `${file} is stale: its revision now needs other changes than it showed`, 'Plan again.');
}
