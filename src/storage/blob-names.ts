/** A sealed blob's name depends on its key, so that a new key's blobs can be written beside the old one's. */
import type { Cipher } from './cipher.js';

/** The blob with a recent copy of the header, without whose salt nothing could be decrypted. */
export const SPARE_HEADER = 'header';

export const fileBlob = (cipher: Cipher, digest: string): string =>
  `file-${cipher.encryption ? cipher.nameFor(digest) : digest}`;

export function logBlob({ encryption }: Cipher, run: number, index: number): string {
  return `log-${run}-${index}${encryption?.keyId ? `-${encryption.keyId}` : ''}`;
}

/** Which log a blob is, if it is one that was written with this cipher. */
export function logOfBlob(cipher: Cipher, name: string): { run: number; index: number } | undefined {
  const [, run = NaN, index = NaN] = name.split('-').map(Number);
  return name === logBlob(cipher, run, index) ? { run, index } : undefined;
}
