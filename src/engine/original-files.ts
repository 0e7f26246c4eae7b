import { basename, dirname, posix } from 'node:path';
import { attempt } from '../diagnostics/attempt.js';
import { LIMITS } from '../diagnostics/limits.js';
import type { WorkFile } from '../executor/runner.js';
import type { FileRef } from '../model/sources.js';

/** A file or folder as it is now at its original path, if it is still there and still of its kind. */
export async function readOriginal({ origin, tree }: FileRef): Promise<WorkFile[] | undefined> {
  if (origin === undefined) return undefined;
  const { folderRoot } = await import('../source/disk.js');
  const isFolder = tree[0]?.path !== '';
  const read = await attempt(async () => {
    const files = folderRoot(dirname(origin)).find(basename(origin));
    const entries: WorkFile[] = [];
    for (const { path, executable, read } of files)
      entries.push({
        path: posix.relative(basename(origin), path),
        executable,
        content: await read(LIMITS.csarUnpackedBytes),
      });
    return entries;
  });
  const [first] = read.ok ? read.value : [];
  return read.ok && first && (first.path !== '') === isFolder ? read.value : undefined;
}
