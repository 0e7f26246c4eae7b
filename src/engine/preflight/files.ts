import { posix } from 'node:path';
import { attempt } from '../../diagnostics/attempt.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import type { OperationRunner, WorkFile } from '../../executor/runner.js';
import {
  fetchFile,
  fileRefsOf,
  prefersOriginal,
  type FetchedFile,
  type FileSources,
} from '../../executor/work-files.js';
import type { FileRef } from '../../model/sources.js';
import type { Operation } from '../../model/topology.js';
import type { OperationStep } from '../../planner/tasks/task.js';
import { cached } from '../../support/cached.js';
import { sha256 } from '../../support/sha256.js';
import { whyUnreadable } from './playbooks.js';

export interface CheckedFiles {
  readonly problems: Diagnostic[];
  /** The digests of stored teardown playbooks that Ansible cannot read, and that are mended at their original path. */
  readonly mended: Set<string>;
}

/** Finds the calls' files that are lost, and the playbooks that Ansible could not read. */
export async function checkFiles(
  calls: readonly OperationStep[],
  sources: FileSources,
  runner: OperationRunner,
): Promise<CheckedFiles> {
  const checked: CheckedFiles = { problems: [], mended: new Set() };
  const verdicts = new Map<string, Promise<Diagnostic | undefined>>();
  const firstUnreadable = async (fetched: FetchedFile, call: OperationStep): Promise<Diagnostic | undefined> => {
    for (const playbook of playbooksIn(fetched, call.operation!)) {
      const problem = await cached(verdicts, sha256(playbook.content), () => whyUnreadable(playbook, runner));
      if (problem) return unreadable(problem, playbook.path, fetched.file, call);
    }
    return undefined;
  };
  const checkPlaybooks = async (fetched: FetchedFile, call: OperationStep): Promise<void> => {
    const problem = await firstUnreadable(fetched, call);
    if (!problem) return;
    // No edit reaches the stored copy, so a teardown that it refused could never run.
    const mayBeMended = call.mode === 'teardown' && !fetched.isOriginal;
    const original = mayBeMended ? await fetchFile(fetched.file, call, true, sources) : undefined;
    if (original?.isOriginal && !(await firstUnreadable(original, call))) checked.mended.add(fetched.file.digest);
    else checked.problems.push(problem);
  };

  const seen = new Set<string>();
  const projects = new Map<string, Promise<FetchedFile>>();
  for (const call of calls) {
    const { operation } = call;
    for (const [index, file] of fileRefsOf(call).entries()) {
      const isPlaybook = index === 0 && operation?.language === 'ansible';
      const original = prefersOriginal(call, file);
      const source = [file.digest, original && file.origin].join(' ');
      const key = [source, isPlaybook && call.mode + operation.primary.path].join(' ');
      if (seen.has(key)) continue;
      seen.add(key);
      const fetch = (): Promise<FetchedFile> => fetchFile(file, call, original, sources);
      const fetched = await attempt(() =>
        file === operation?.project?.folder ? cached(projects, source, fetch) : fetch(),
      );
      if (!fetched.ok) checked.problems.push(...fetched.diagnostics.map((problem) => lost(problem, file, call)));
      else if (isPlaybook) await checkPlaybooks(fetched.value, call);
    }
  }
  return checked;
}

const ROLE_MAIN = /(^|\/)roles\/[^/]+\/(tasks|handlers|meta|defaults|vars)\/main\.ya?ml$/;

/** The playbook, and in a project the files that Ansible always reads of its roles. Paths start at the template's root. */
function playbooksIn({ file, entries }: FetchedFile, { project }: Operation): WorkFile[] {
  const used = project?.uses.flatMap(({ tree }) => tree.map(({ path }) => path).filter((path) => ROLE_MAIN.test(path)));
  const paths = new Set([project?.playbook ?? '', ...(used ?? [])]);
  return entries
    .filter(({ path }) => paths.has(path))
    .map((entry) => ({ ...entry, path: entry.path ? posix.join(file.path, entry.path) : file.path }));
}

function lost(problem: Diagnostic, file: FileRef, { spec }: OperationStep): Diagnostic {
  return { ...problem, message: `${problem.message}: it is ${file.path}, which ${spec.id} needs` };
}

function unreadable(
  problem: Diagnostic,
  path: string,
  file: FileRef,
  { spec, operation, mode }: OperationStep,
): Diagnostic {
  const message = `Ansible cannot read ${path}, ${path === operation?.primary.path ? 'the playbook' : 'a file'} of ${operation?.name} on ${spec.id}. ${problem.message}`;
  const where =
    mode === 'teardown' && file.origin !== undefined ? `A mended copy at ${file.origin} will be used.` : undefined;
  return { ...problem, message, hint: [problem.hint, where].filter(Boolean).join(' ') || undefined };
}
