import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { WorkFile } from '../../executor/runner.js';
import { isLitter } from '../../model/litter.js';
import { climbOf } from '../../source/address.js';
import { modeOf } from '../process/workspace.js';

/** A private copy of an Ansible project, which one operation at a time runs in and which is then put back as it was. */
export class ProjectCopy {
  readonly path: string;
  private readonly files: ReadonlyMap<string, WorkFile>;
  /** What tells that a file is untouched, without reading it. */
  private readonly stamps = new Map<string, string>();
  private readonly folders = new Set(['.']);
  private readonly links = new Set<string>();

  /** Below `root` it has the project's real path, so that a path which climbs out of it can be linked. */
  constructor(
    root: string,
    private readonly origin: string | undefined,
    files: readonly WorkFile[],
  ) {
    this.path = join(root, origin ?? 'project');
    this.files = new Map(files.map((file) => [file.path, file]));
    for (const { path } of files)
      for (let folder = dirname(path); !this.folders.has(folder); folder = dirname(folder)) this.folders.add(folder);
    // Ansible ignores the ansible.cfg of a folder that everyone may write to.
    mkdirSync(this.path, { recursive: true, mode: 0o755 });
    this.writeMissing(new Set());
  }

  /** Points these paths of the copy to where they really are. One that ends in a slash is a folder that Ansible fills. */
  link(paths: readonly string[]): void {
    const { origin } = this;
    if (origin === undefined) return;
    for (const written of paths) {
      const path = relative(this.path, join(this.path, written));
      const [real, own] = [join(origin, path), join(this.path, path)];
      if (this.links.has(path) || !existsSync(dirname(real)) || lstatSync(own, { throwIfNoEntry: false })) continue;
      // More steps up than the real path has would leave the private folder.
      if (climbOf(path).length / 3 >= origin.split('/').length) continue;
      if (written.endsWith('/')) mkdirSync(real, { recursive: true });
      mkdirSync(dirname(own), { recursive: true });
      symlinkSync(real, own);
      this.links.add(path);
      for (let folder = dirname(path); !folder.startsWith('..') && !this.folders.has(folder); folder = dirname(folder))
        this.folders.add(folder);
    }
  }

  has(path: string): boolean {
    return this.files.has(path) || this.folders.has(path);
  }

  /** Undoes what an operation did to the copy, and returns the paths that it added or changed. */
  restore(): string[] {
    const [intact, touched] = [new Set<string>(), [] as string[]];
    const visit = (folder: string): void => {
      for (const entry of readdirSync(join(this.path, folder), { withFileTypes: true })) {
        const path = folder === '.' ? entry.name : `${folder}/${entry.name}`;
        if (entry.isDirectory() && this.folders.has(path)) visit(path);
        else if (this.stamps.has(path) && this.stamps.get(path) === this.stampOf(path)) intact.add(path);
        else if (!(entry.isSymbolicLink() && this.links.has(path)) && !isLitter(entry.name)) {
          touched.push(path);
          rmSync(join(this.path, path), { recursive: true, force: true });
        }
      }
    };
    visit('.');
    if (intact.size < this.files.size) this.writeMissing(intact);
    return touched;
  }

  private writeMissing(intact: ReadonlySet<string>): void {
    for (const folder of this.folders) mkdirSync(join(this.path, folder), { recursive: true });
    for (const [path, file] of this.files) {
      if (intact.has(path)) continue;
      writeFileSync(join(this.path, path), file.content, { mode: modeOf(file) });
      this.stamps.set(path, this.stampOf(path));
    }
  }

  private stampOf(path: string): string {
    const { ctimeMs, size } = lstatSync(`${this.path}/${path}`);
    return `${ctimeMs} ${size}`;
  }
}
