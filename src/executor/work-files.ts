import { warning } from '../diagnostics/diagnostic.js';
import { idOfKey } from '../model/instance-id.js';
import { inventoryName, type ProjectUse } from '../model/project.js';
import type { ContentReader, FileRef } from '../model/sources.js';
import type { OperationStep } from '../planner/tasks/task.js';
import { sha256 } from '../support/sha256.js';
import type { ExecutionContext } from './context.js';
import type { ProjectRun, RunRequest, WorkFile } from './runner.js';

export type FileSources = Pick<ExecutionContext, 'readContent' | 'readOriginal'>;

export type WorkFiles = Pick<RunRequest, 'files' | 'project'>;

/** A file or folder of a call, and whether it comes from its original path and not from the state. */
export interface FetchedFile {
  readonly file: FileRef;
  /** Paths are below the file's name, as in its tree. */
  readonly entries: readonly WorkFile[];
  readonly isOriginal: boolean;
}

/** The primary or its project, its dependencies and the node's artifacts, in that order. */
export function fileRefsOf({ operation, spec }: OperationStep): FileRef[] {
  const own = operation ? [operation.project?.folder ?? operation.primary, ...operation.dependencies] : [];
  return [...own, ...(spec.kind === 'node' ? spec.artifacts.map(({ file }) => file) : [])];
}

/** Only an operation's own files can be mended. An artifact stays what was deployed. */
export function prefersOriginal({ operation, spec, files }: OperationStep, file: FileRef): boolean {
  const isArtifact = spec.kind === 'node' && spec.artifacts.some((artifact) => artifact.file === file);
  return (
    files === 'current' &&
    (!isArtifact || file === operation?.primary || operation?.dependencies.includes(file) === true)
  );
}

export async function storedFiles({ tree }: FileRef, read: ContentReader): Promise<WorkFile[]> {
  const files: WorkFile[] = [];
  for (const { digest, ...entry } of tree) files.push({ executable: false, ...entry, content: await read(digest) });
  return files;
}

async function originalOf(
  file: FileRef,
  { operation }: OperationStep,
  sources: FileSources,
): Promise<readonly WorkFile[] | undefined> {
  const project = operation?.project?.folder === file ? operation.project : undefined;
  const entries = await sources.readOriginal(file, project ? 'project' : 'plain');
  return !project || entries?.some(({ path }) => path === project.playbook) ? entries : undefined;
}

export async function fetchFile(
  file: FileRef,
  call: OperationStep,
  preferOriginal: boolean,
  sources: FileSources,
): Promise<FetchedFile> {
  const original = preferOriginal ? await originalOf(file, call, sources) : undefined;
  return {
    file,
    entries: original ?? (await storedFiles(file, sources.readContent)),
    isOriginal: original !== undefined,
  };
}

export function projectRunOf(use: ProjectUse, machine: string | undefined, read: ContentReader): ProjectRun {
  const { folder, variableFolders, linked, groups } = use;
  return {
    digest: folder.digest,
    origin: folder.origin,
    readFiles: () => storedFiles(folder, read),
    variableFolders,
    linked,
    own: { name: inventoryName(idOfKey(machine ?? 'localhost')), groups },
    others: [],
  };
}

/** The call's working folder, by base name, and the project that it runs in. */
export async function workFilesOf(call: OperationStep, context: ExecutionContext): Promise<WorkFiles> {
  const { operation, spec } = call;
  const files: WorkFile[] = [];
  let project = operation?.project && projectRunOf(operation.project, operation.host, context.readContent);
  for (const file of fileRefsOf(call)) {
    const isProject = file === operation?.project?.folder;
    const isMended = call.mode === 'teardown' && context.mended.has(file.digest);
    const original = isMended || prefersOriginal(call, file) ? await originalOf(file, call, context) : undefined;
    if (original && (file === operation?.primary || differsFromStored(file, original))) {
      const message = `${isMended ? 'Running' : 'Retrying'} ${operation?.name} on ${spec.id} with ${file.path} as it is now at ${file.origin}, not the stored copy`;
      context.emit({ type: 'warning', diagnostic: warning('retry-with-current-file', message) });
      if (isProject) project = { ...project!, digest: digestOf(original), readFiles: async () => original };
    }
    for (const entry of isProject ? [] : (original ?? (await storedFiles(file, context.readContent))))
      files.push({ ...entry, path: entry.path === '' ? file.name : `${file.name}/${entry.path}` });
  }
  return { files, project };
}

const digestOf = (files: readonly WorkFile[]): string =>
  sha256(JSON.stringify(files.map(({ path, content }) => [path, sha256(content)])));

function differsFromStored({ tree }: FileRef, entries: readonly WorkFile[]): boolean {
  const stored = new Map(tree.map(({ path, digest }) => [path, digest]));
  return stored.size !== entries.length || entries.some(({ path, content }) => stored.get(path) !== sha256(content));
}
