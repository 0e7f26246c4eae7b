import { attempt } from '../../diagnostics/attempt.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import type { OperationRunner } from '../../executor/runner.js';
import {
  fetchFile,
  fileRefsOf,
  prefersOriginal,
  type FetchedFile,
  type FileSources,
} from '../../executor/work-files.js';
import type { FileRef } from '../../model/sources.js';
import type { OperationStep } from '../../planner/tasks/task.js';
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
  const checkPlaybook = async (fetched: FetchedFile, call: OperationStep): Promise<void> => {
    const problem = await whyUnreadable(fetched, runner);
    if (!problem) return;
    // No edit reaches the stored copy, so a teardown that it refused could never run.
    const mayBeMended = call.mode === 'teardown' && !fetched.isOriginal;
    const original = mayBeMended ? await fetchFile(fetched.file, true, sources) : undefined;
    if (original?.isOriginal && !(await whyUnreadable(original, runner))) checked.mended.add(fetched.file.digest);
    else checked.problems.push(unreadable(problem, fetched.file, call));
  };

  const seen = new Set<string>();
  for (const call of calls) {
    for (const file of fileRefsOf(call)) {
      const isPlaybook = file === call.operation?.primary && call.operation.language === 'ansible';
      const original = prefersOriginal(call, file);
      const key = [file.digest, isPlaybook && call.mode, original && file.origin].join(' ');
      if (seen.has(key)) continue;
      seen.add(key);
      const fetched = await attempt(() => fetchFile(file, original, sources));
      if (!fetched.ok) checked.problems.push(...fetched.diagnostics.map((problem) => lost(problem, file, call)));
      else if (isPlaybook) await checkPlaybook(fetched.value, call);
    }
  }
  return checked;
}

function lost(problem: Diagnostic, file: FileRef, { spec }: OperationStep): Diagnostic {
  return { ...problem, message: `${problem.message}: it is ${file.path}, which ${spec.id} needs` };
}

function unreadable(problem: Diagnostic, file: FileRef, { spec, operation, mode }: OperationStep): Diagnostic {
  const message = `Ansible cannot read ${file.path}, the playbook of ${operation?.name} on ${spec.id}. ${problem.message}`;
  const where =
    mode === 'teardown' && file.origin !== undefined ? `A mended copy at ${file.origin} will be used.` : undefined;
  return { ...problem, message, hint: [problem.hint, where].filter(Boolean).join(' ') || undefined };
}
