/** The text of a saved plan: a body, sealed under the passphrase, in an envelope that every format spells alike. */
import { refusal, type OperaError } from '../../diagnostics/diagnostic.js';
import { sha256 } from '../../support/sha256.js';
import { NO_CIPHER, newCipher, unlock } from '../cipher.js';
import type { PlanBody } from '../documents.js';
import { FORMAT, encodePlanBody } from './encoder.js';
import { formatOf, isNewer } from './upgrade.js';
import type { PlanEnvelopeV1 } from './v1.js';

const CONTEXT = 'saved plan';

export function encodeSavedPlan(plan: PlanBody, passphrase: string | undefined): string {
  const cipher = passphrase ? newCipher(passphrase) : NO_CIPHER;
  const body = cipher.sealText(encodePlanBody(plan), CONTEXT);
  const envelope: PlanEnvelopeV1 = { opera_plan: FORMAT, encryption: cipher.encryption, sha256: sha256(body), body };
  return JSON.stringify(envelope);
}

/** `file` names it in refusals. */
export function decodeSavedPlan(text: string, passphrase: string | undefined, file: string): PlanBody {
  const envelope = unlessDamaged(file, () => JSON.parse(text) as PlanEnvelopeV1 | null);
  if (isNewer(envelope?.opera_plan))
    throw refusal('newer-plan', `${file} was saved by a newer opera`, 'Upgrade opera, or plan again.');
  const format = formatOf(envelope?.opera_plan);
  if (!format || typeof envelope?.body !== 'string' || sha256(envelope.body) !== envelope.sha256) throw damaged(file);
  const cipher = unlock(envelope.encryption, passphrase, `the plan ${file}`);
  return unlessDamaged(file, () => format.planBody(JSON.parse(cipher.openText(envelope.body, CONTEXT)) as object));
}

export const encodePlanContent = (content: Uint8Array): string => Buffer.from(content).toString('base64');

export function decodePlanContent({ contents }: PlanBody, digest: string, file: string): Uint8Array {
  return unlessDamaged(file, () => Buffer.from(contents[digest]!, 'base64'));
}

function unlessDamaged<Result>(file: string, read: () => Result): Result {
  try {
    return read();
  } catch {
    throw damaged(file);
  }
}

function damaged(file: string): OperaError {
  return refusal(
    'damaged-plan',
    `${file} is damaged, or is not a saved plan`,
    "Make one with 'opera plan --out FILE'.",
  );
}
