import { refusal } from '../diagnostics/diagnostic.js';

/** Names reach a store from stored documents, so a bad one must never become a path. */
export function isBlobName(name: string): boolean {
  return /^[a-z0-9-]+$/.test(name);
}

export function checkBlobName(name: string): void {
  if (!isBlobName(name)) throw refusal('bad-blob-name', `${JSON.stringify(name)} cannot name a stored file.`);
}
