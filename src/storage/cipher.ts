import { createCipheriv, createDecipheriv, createHmac, randomBytes, scryptSync } from 'node:crypto';
import { refusal } from '../diagnostics/diagnostic.js';
import { sha256 } from '../support/sha256.js';
import type { Encryption } from './documents.js';

/** Seals what is stored. `context` says where, so that sealed pieces cannot be swapped. */
export interface Cipher {
  readonly encryption?: Encryption;
  seal(content: Uint8Array, context: string): Uint8Array;
  /** Throws if the content was altered. */
  open(sealed: Uint8Array, context: string): Uint8Array;
  sealText(text: string, context: string): string;
  openText(sealed: string, context: string): string;
  /** A name for some content that, under a passphrase, lets nobody test guesses at it. */
  nameFor(text: string): string;
}

export const randomId = (): string => randomBytes(6).toString('base64url');

export const NO_CIPHER: Cipher = {
  seal: (content) => content,
  open: (content) => content,
  sealText: (text) => text,
  openText: (text) => text,
  nameFor: sha256,
};

const ALGORITHM = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const SCRYPT = { N: 2 ** 16, r: 8, p: 2, maxmem: 2 ** 27 };
const CHECK = 'passphrase check';

export function newCipher(passphrase: string): Cipher {
  const salt = randomBytes(16).toString('base64');
  const cipher = derive(passphrase, salt);
  return { ...cipher, encryption: { salt, check: cipher.sealText(CHECK, CHECK), keyId: sha256(salt).slice(0, 8) } };
}

/** The cipher for something stored, which `what` names. */
export function unlock(encryption: Encryption | undefined, passphrase: string | undefined, what: string): Cipher {
  if (!encryption) return NO_CIPHER;
  if (!passphrase) throw refusal('passphrase', `A passphrase is needed to open ${what}`, 'Set OPERA_PASSPHRASE.');
  try {
    const cipher = derive(passphrase, encryption.salt);
    cipher.openText(encryption.check, CHECK);
    return { ...cipher, encryption };
  } catch {
    throw refusal(
      'passphrase',
      `The passphrase does not open ${what}`,
      'Set OPERA_PASSPHRASE to the one it was written with.',
    );
  }
}

function derive(passphrase: string, salt: string): Cipher {
  const keys = scryptSync(passphrase.normalize('NFC'), Buffer.from(salt, 'base64'), 64, SCRYPT);
  const [key, namingKey] = [keys.subarray(0, 32), keys.subarray(32)];
  const seal = (content: Uint8Array, context: string): Buffer => {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(ALGORITHM, key, nonce).setAAD(Buffer.from(context));
    return Buffer.concat([nonce, cipher.update(content), cipher.final(), cipher.getAuthTag()]);
  };
  const open = (sealed: Uint8Array, context: string): Buffer => {
    const decipher = createDecipheriv(ALGORITHM, key, sealed.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(context)).setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
  };
  return {
    seal,
    open,
    sealText: (text, context) => seal(Buffer.from(text), context).toString('base64'),
    openText: (sealed, context) => open(Buffer.from(sealed, 'base64'), context).toString(),
    nameFor: (text) => createHmac('sha256', namingKey).update(text).digest('hex'),
  };
}
