import { posix } from 'node:path';

// An address is a URL, or a normalised path from a template's root, which starts with `..` if it leaves the root.

export function isUrl(address: string): boolean {
  return /^[a-z][a-z\d+.-]+:\/\//i.test(address);
}

/** The `..` steps with which a path starts. */
export function climbOf(path: string): string {
  return /^(?:\.\.(?:\/|$))*/.exec(path)![0];
}

export function leavesRoot(path: string): boolean {
  return climbOf(path) !== '';
}

/** Resolves a path against the file in which it is written. A leading `/` means the root, never the file system's. */
export function resolveAddress(base: string, written: string): string {
  if (isUrl(base) && URL.canParse(written, base)) return new URL(written, base).href;
  const path = written.replace(/^file:(?:\/\/)?/, '');
  if (isUrl(path)) return path;
  const folder = path.startsWith('/') ? '.' : posix.dirname(base);
  return posix.join(folder, path).replace(/\/$/, '');
}

/** A repository's URL may also be a folder, or a bare host as container registries are written. */
export function inRepository(repositoryUrl: string, file: string): string {
  if (isUrl(file)) return file;
  const isBareHost = !isUrl(repositoryUrl) && /^[\w-]+[.:][\w-]/.test(repositoryUrl);
  return `${isBareHost ? 'https://' : ''}${repositoryUrl.replace(/\/$/, '')}/${file.replace(/^\//, '')}`;
}
