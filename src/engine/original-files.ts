import { basename, dirname, posix } from 'node:path';
import { attempt } from '../diagnostics/attempt.js';
import { LIMITS } from '../diagnostics/limits.js';
import type { WorkFile } from '../executor/runner.js';
import type { FileRef } from '../model/sources.js';
import type { RootFile } from '../source/root.js';

/** A file, folder or Ansible project as it is now at its original path, if it is still there and still of its kind. */
export async function readOriginal(
  { origin, tree }: FileRef,
  kind: 'plain' | 'project',
): Promise<WorkFile[] | undefined> {
  if (origin === undefined) return undefined;
  const { folderRoot } = await import('../source/disk.js');
  const isFolder = tree[0]?.path !== '';
  const read = await attempt(async () => {
    const files = kind === 'project' ? await projectFiles(origin) : folderRoot(dirname(origin)).find(basename(origin));
    const entries: WorkFile[] = [];
    for (const { path, executable, private: isPrivate, read } of files)
      entries.push({
        path: kind === 'project' ? path : posix.relative(basename(origin), path),
        executable,
        private: isPrivate,
        content: await read(LIMITS.csarUnpackedBytes),
      });
    return entries;
  });
  const [first] = read.ok ? read.value : [];
  return read.ok && first && (first.path !== '') === isFolder ? read.value : undefined;
}

async function projectFiles(folder: string): Promise<RootFile[]> {
  const { folderRoot } = await import('../source/disk.js');
  const { IGNORE_FILE, pathFilter } = await import('../loader/project/left-out.js');
  // A root with an entry follows links, as the one that the project was stored from did.
  const root = folderRoot(folder, '');
  const text = new TextDecoder().decode(await root.find(IGNORE_FILE)[0]?.read(LIMITS.yamlFileBytes));
  return root.find('.', pathFilter([{ text, toProject: '.' }], []));
}
