import { dirname, join, posix } from 'node:path';
import { attempt } from '../diagnostics/attempt.js';
import { refusal } from '../diagnostics/diagnostic.js';
import { LIMITS } from '../diagnostics/limits.js';
import { suggest } from '../diagnostics/suggest.js';
import type { FileEntry, FileRef, SourceSet } from '../model/sources.js';
import { climbOf, isUrl } from '../source/address.js';
import type { PathFilter, Root, RootFile } from '../source/root.js';
import { decodeText, tooLarge } from '../source/text.js';
import { sha256 } from '../support/sha256.js';
import { displayUrl } from '../support/url-passwords.js';
import type { SourceText } from '../syntax/source-text.js';
import type { Contents } from './contents.js';

export const MISSING_FILE = 'missing-file';

/** Reads from one root, and remembers each file that it read as part of the template. Failures are `OperaError`s. */
export class RootReader {
  private readonly entries = new Map<string, FileEntry>();
  private readonly weighed = new Set<string>();
  private bytes = 0;
  /** A plain template may import from above its folder. Other files may then lie as high, and no higher. */
  private reach = '';

  constructor(
    readonly root: Root,
    private readonly contents: Contents,
  ) {}

  /** One spelling for a path that leaves a plain template's folder and comes back. */
  canonical(address: string): string {
    if (this.root.kind !== 'file' || climbOf(address) === '') return address;
    const folder = dirname(this.root.origin);
    return posix.relative(folder, posix.join(folder, address)) || '.';
  }

  async readText(address: string): Promise<SourceText> {
    if (isUrl(address)) {
      const digest = await this.contents.fetch(address, LIMITS.yamlFileBytes);
      return decodeText(displayUrl(address), await this.contents.read(digest), 'template');
    }
    if (this.root.kind === 'file' && climbOf(address).length > this.reach.length) this.reach = climbOf(address);
    const name = this.root.name(address);
    const file = this.find(address).find(({ path }) => path === address);
    if (!file) throw refusal('cannot-read', `${name} is a folder, not a file.`);
    const { digest } = await this.take(file, LIMITS.yamlFileBytes);
    return decodeText(name, await this.contents.read(digest), 'template');
  }

  /** Counts files towards the template's size, so that too much is refused before any of it is in memory. */
  expect(path: string): void {
    const found = attempt(() => this.find(path));
    // `readRef` reports a refusal where the file is named.
    if (found.ok) for (const file of found.value) this.weigh(file);
  }

  async readIfPresent(path: string): Promise<Uint8Array | undefined> {
    const [file] = this.root.find(path);
    return file?.path === path ? this.contents.read((await this.take(file, LIMITS.yamlFileBytes)).digest) : undefined;
  }

  /** Where a path is on disk. Unset in a zip. */
  originOf(path: string): string | undefined {
    const { kind, origin } = this.root;
    return kind === 'zip' ? undefined : join(kind === 'file' ? dirname(origin) : origin, path);
  }

  /** `files` are those of the file or folder at `path` that count. */
  async readRef(path: string, files?: readonly RootFile[]): Promise<FileRef> {
    const tree: FileEntry[] = [];
    for (const file of files ?? this.find(path)) {
      tree.push({
        ...(await this.take(file, LIMITS.artifactBytes)),
        path: path === '.' ? file.path : file.path.slice(path.length + 1),
      });
    }
    tree.sort(byPath);
    const origin = this.originOf(path);
    return {
      name: posix.basename(path),
      path,
      ...(origin !== undefined && { origin }),
      digest: tree[0]?.path === '' ? tree[0].digest : folderDigest(tree),
      tree,
    };
  }

  /** A zip is kept whole, since xOpera's users look for its files in the state folder. */
  async sourceSet(entry: string): Promise<SourceSet> {
    const { kind, origin } = this.root;
    if (kind === 'zip') for (const file of this.root.find('.')) await this.take(file, LIMITS.artifactBytes);
    return { kind, origin, entry, files: [...this.entries.values()].sort(byPath) };
  }

  refuseOutside(path: string): void {
    if (climbOf(path).length <= this.reach.length) return;
    const message = `${path} is outside the template's root, ${this.root.name(this.reach)}.`;
    throw refusal('outside-root', message, 'Move it inside.');
  }

  find(path: string, skips?: PathFilter): RootFile[] {
    this.refuseOutside(path);
    const files = this.root.find(path, skips);
    if (files.length > 0) return files;
    const hint =
      suggest(posix.basename(path), this.root.namesIn(posix.dirname(path))) ??
      'A path is read from the folder of the file in which it is written.';
    throw refusal(MISSING_FILE, `${this.root.name(path)} does not exist.`, hint);
  }

  private async take(file: RootFile, maxBytes: number): Promise<FileEntry> {
    const taken = this.entries.get(file.path);
    if (taken) return taken;
    this.weigh(file);
    const digest = file.digest ?? this.contents.keep(await file.read(maxBytes));
    const entry: FileEntry = {
      path: file.path,
      digest,
      ...(file.executable && { executable: true }),
      ...(file.private && { private: true }),
    };
    this.entries.set(file.path, entry);
    return entry;
  }

  weigh({ path, size = 0 }: RootFile): void {
    // A file that is too large by itself is refused by name when it is read.
    if (this.weighed.has(path) || size > LIMITS.artifactBytes) return;
    this.weighed.add(path);
    this.bytes += size;
    if (this.bytes > LIMITS.csarUnpackedBytes) throw tooLarge('With its files, the template', LIMITS.csarUnpackedBytes);
  }
}

export function folderDigest(tree: readonly FileEntry[]): string {
  return sha256(JSON.stringify(tree.map((file) => [file.path, file.digest])));
}

function byPath(a: FileEntry, b: FileEntry): number {
  return a.path < b.path ? -1 : 1;
}
