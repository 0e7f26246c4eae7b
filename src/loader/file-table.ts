import { createHash, getHashes } from 'node:crypto';
import { posix } from 'node:path';
import { attempt, type Attempted } from '../diagnostics/attempt.js';
import { LIMITS } from '../diagnostics/limits.js';
import type { FileRef } from '../model/sources.js';
import { isUrl } from '../source/address.js';
import { sha256 } from '../support/sha256.js';
import { displayUrl } from '../support/url-passwords.js';
import type { AnsibleProject } from '../syntax/ansible-project.js';
import type { FileLookup, FileReference, FileTable } from '../syntax/definitions.js';
import { at } from '../syntax/tree.js';
import type { Contents } from './contents.js';
import { MISSING_FILE, type RootReader } from './root-reader.js';

interface Row {
  readonly reader: RootReader;
  readonly address: string;
  checksummed: boolean;
  result?: Attempted<FileRef>;
  /** Only of a file that has a checksum to match. */
  content?: Uint8Array;
}

/** Every file that the templates name. It is filled before resolving, so that the resolver does no I/O. */
export class ReferencedFiles implements FileTable {
  private readonly rows = new Map<string, Row>();

  private readonly projects: {
    readonly reader: RootReader;
    readonly path: string;
    readonly project: AnsibleProject;
  }[] = [];
  private readonly readers = new Map<FileRef, RootReader>();

  constructor(private readonly contents: Contents) {}

  get hasProjects(): boolean {
    return this.projects.length > 0;
  }

  addProject(reader: RootReader, path: string, project: AnsibleProject): void {
    this.projects.push({ reader, path, project });
    this.projects.sort((a, b) => b.path.length - a.path.length);
  }

  projectOf(file: FileRef): AnsibleProject | undefined {
    const own = this.projects.filter(({ reader }) => reader === this.readers.get(file));
    return own.find(({ project }) => project.pathOf(file.path) !== undefined)?.project;
  }

  add(reader: RootReader, rootNumber: number, address: string, checksummed: boolean): string {
    const key = isUrl(address) ? address : `${rootNumber}:${address}`;
    const row = this.rows.get(key) ?? { reader, address, checksummed };
    row.checksummed ||= checksummed;
    this.rows.set(key, row);
    return key;
  }

  async readLocal(): Promise<void> {
    const local = [...this.rows.values()].filter(({ address }) => !isUrl(address));
    for (const { reader, address } of local) reader.expect(address);
    for (const row of local) await this.fill(row, row.reader.readRef(row.address));
  }

  /** Says whether any of the URLs was new. */
  async download(urls: readonly string[]): Promise<boolean> {
    const rows = [...new Set(urls)].flatMap((url) => this.rows.get(url) ?? []).filter((row) => !row.result);
    for (const row of rows) {
      const fetched = this.contents.fetch(row.address, LIMITS.downloadBytes);
      await this.fill(
        row,
        fetched.then((digest) => remoteFile(row.address, digest)),
      );
    }
    return rows.length > 0;
  }

  lookup({ key, name }: FileReference): FileLookup {
    const result = this.rows.get(key)?.result;
    if (result === undefined) return { kind: 'remote', url: key, file: remoteFile(key) };
    if (result.ok) return { kind: 'found', file: result.value };
    const problem = result.diagnostics[0]!;
    return { kind: 'unusable', problem: at(name, problem), missing: problem.code === MISSING_FILE };
  }

  checksum({ key }: FileReference, algorithm: string): string | undefined {
    const content = this.rows.get(key)?.content;
    const bare = (name: string): string => name.toLowerCase().replace(/[-_ /]/g, '');
    const hash = getHashes().find((known) => bare(known) === bare(algorithm));
    return content && hash && createHash(hash).update(content).digest('hex');
  }

  private async fill(row: Row, reading: Promise<FileRef>): Promise<void> {
    row.result = await attempt(async () => {
      const file = await reading;
      if (!isUrl(row.address)) this.readers.set(file, row.reader);
      if (row.checksummed && file.tree[0]?.path === '') row.content = await this.contents.read(file.digest);
      return file;
    });
  }
}

function remoteFile(url: string, digest?: string): FileRef {
  const path = displayUrl(url);
  const last = posix.basename(path.replace(/#.*/s, ''));
  const name = /^\.*$/.test(last) ? 'download' : last;
  return { name, path, digest: digest ?? sha256(url), tree: digest ? [{ path: '', digest }] : [] };
}
