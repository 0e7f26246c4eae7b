import { warning } from '../diagnostics/diagnostic.js';
import type { FileRef } from '../model/sources.js';
import type { OperationStep } from '../planner/tasks/task.js';
import { sha256 } from '../support/sha256.js';
import type { ExecutionContext } from './context.js';
import type { WorkFile } from './runner.js';

export type FileSources = Pick<ExecutionContext, 'readContent' | 'readOriginal'>;

/** A file or folder of a call, and whether it comes from its original path and not from the state. */
export interface FetchedFile {
  readonly file: FileRef;
  /** Paths are below the file's name, as in its tree. */
  readonly entries: readonly WorkFile[];
  readonly isOriginal: boolean;
}

/** The primary, its dependencies and the node's artifacts, in that order. */
export function fileRefsOf({ operation, spec }: OperationStep): FileRef[] {
  const own = operation ? [operation.primary, ...operation.dependencies] : [];
  return [...own, ...(spec.kind === 'node' ? spec.artifacts.map(({ file }) => file) : [])];
}

/** Only an operation's own files can be mended. An artifact stays what was deployed. */
export function prefersOriginal({ operation, files }: OperationStep, file: FileRef): boolean {
  return files === 'current' && (file === operation?.primary || operation?.dependencies.includes(file) === true);
}

export async function fetchFile(file: FileRef, preferOriginal: boolean, sources: FileSources): Promise<FetchedFile> {
  const original = preferOriginal ? await sources.readOriginal(file) : undefined;
  if (original) return { file, entries: original, isOriginal: true };
  const entries = file.tree.map(async ({ path, digest, executable }) => ({
    path,
    content: await sources.readContent(digest),
    executable: executable === true,
  }));
  return { file, entries: await Promise.all(entries), isOriginal: false };
}

/** The call's working folder, by base name. */
export async function workFilesOf(call: OperationStep, context: ExecutionContext): Promise<WorkFile[]> {
  const { operation, spec } = call;
  const files: WorkFile[] = [];
  for (const file of fileRefsOf(call)) {
    const isMended = call.mode === 'teardown' && context.mended.has(file.digest);
    const fetched = await fetchFile(file, isMended || prefersOriginal(call, file), context);
    if (fetched.isOriginal && (file === operation?.primary || differsFromStored(fetched))) {
      const message = `${isMended ? 'Running' : 'Retrying'} ${operation?.name} on ${spec.id} with ${file.path} as it is now at ${file.origin}, not the stored copy`;
      context.emit({ type: 'warning', diagnostic: warning('retry-with-current-file', message) });
    }
    for (const entry of fetched.entries)
      files.push({ ...entry, path: entry.path === '' ? file.name : `${file.name}/${entry.path}` });
  }
  return files;
}

function differsFromStored({ file, entries }: FetchedFile): boolean {
  const stored = new Map(file.tree.map(({ path, digest }) => [path, digest]));
  return stored.size !== entries.length || entries.some(({ path, content }) => stored.get(path) !== sha256(content));
}
