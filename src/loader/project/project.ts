import { posix } from 'node:path';
import { warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import type { FileRef } from '../../model/sources.js';
import { climbOf } from '../../source/address.js';
import { cached } from '../../support/cached.js';
import type { AnsibleProject, PlaybookUse, ProjectHost } from '../../syntax/definitions.js';
import { folderDigest } from '../root-reader.js';
import type { ProjectFiles } from './files.js';
import { isAbsolute, isInside } from './settings.js';
import { findUses } from './uses.js';

/** Answers the resolver's questions about a project that is already in memory. */
export class LoadedProject implements AnsibleProject {
  private readonly uses = new Map<string, PlaybookUse>();
  private readonly parts = new Map<string, FileRef>();
  private readonly variableFolders: readonly string[];
  /** Hosts whose names are not among these get the same files if their groups are the same. */
  private readonly namesInUse: string;

  constructor(
    private readonly folder: FileRef,
    private readonly files: ProjectFiles,
  ) {
    const inventories = files.settings.inventories.filter(isInside);
    const folders = inventories.map((path) =>
      files.isFile(path) || files.at(path).length === 0 ? posix.dirname(path) : path,
    );
    this.variableFolders = [...new Set(['.', ...folders.filter((path) => files.at(path).length > 0)])];
    const paths = files.at('.');
    const patterns = paths
      .filter((path) => !files.roleOf(path) && /\.ya?ml$/.test(path) && !path.includes('ansible_collections/'))
      .flatMap((path) =>
        files.text(path).includes('hosts') ? files.scan(path).sections.map(({ hosts }) => hosts) : [],
      );
    this.namesInUse = [...paths.filter((path) => path.includes('host_vars/')), ...patterns].join('\n');
  }

  pathOf(fromRoot: string): string | undefined {
    const { path: own } = this.folder;
    const path =
      own === '.' ? fromRoot : `${fromRoot}/`.startsWith(`${own}/`) ? fromRoot.slice(own.length + 1) || '.' : undefined;
    return path !== undefined && isInside(path) ? path : undefined;
  }

  has(path: string): boolean {
    return this.files.at(path).length > 0;
  }

  use(playbook: string, host: ProjectHost, named: readonly string[]): PlaybookUse {
    const key = JSON.stringify([playbook, this.namesInUse.includes(host.name) && host.name, host.groups, named]);
    return cached(this.uses, key, () => {
      const { files, variableFiles, outside } = findUses(this.files, this.variableFolders, playbook, host, named);
      const { read, passwordFiles, written, inventories } = this.files.settings;
      const leading = [...read.map(({ path }) => path), ...inventories, ...outside.keys()].filter(
        (path) => !isInside(path),
      );
      return {
        project: {
          folder: this.folder,
          playbook,
          groups: host.groups,
          // Apart, so that hosts with variables of their own still share the larger list.
          uses: [
            ...this.part('files', (path) => files.has(path) && path !== playbook && !variableFiles.has(path)),
            ...this.part('variables', (path) => variableFiles.has(path)),
          ],
          variableFolders: this.variableFolders,
          linked: [
            ...new Set([...leading, ...passwordFiles, ...written].filter((path) => !isAbsolute(path)).map(linkFor)),
          ].sort(),
          vaults: [...files]
            .filter((path) => this.files.holdsVault(path))
            .sort()
            .map((path) => ({ path, required: variableFiles.has(path) && this.files.isEncrypted(path) })),
        },
        warnings: [...outside].map(([path, file]) => outsideWarning(posix.join(this.folder.path, file), path)),
      };
    });
  }

  private part(name: string, includes: (path: string) => boolean): FileRef[] {
    const tree = this.folder.tree.filter(({ path }) => includes(path));
    if (tree.length === 0) return [];
    const digest = folderDigest(tree);
    return [
      cached(this.parts, name + digest, () => ({ name: `project ${name}`, path: this.folder.path, digest, tree })),
    ];
  }
}

export function outsideWarning(namedBy: string, path: string): Diagnostic {
  const message = `${namedBy} names ${path}, which is outside the Ansible project. It is not stored, and edits to it are not seen.`;
  return warning('outside-project', message, 'Move it into the project, or put a symbolic link to it there.');
}

/** Above the project, the first folder of a path is linked, which also serves a path whose end is computed. */
function linkFor(path: string): string {
  const climb = climbOf(path);
  return climb === '' ? path : climb + path.slice(climb.length).split('/')[0];
}
