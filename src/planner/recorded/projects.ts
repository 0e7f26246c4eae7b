import { operationOf } from '../../model/lifecycle.js';
import type { FileRef } from '../../model/sources.js';
import { isBegun, type Records } from '../../records/record.js';
import type { FileEdit } from '../change.js';
import { editedFiles } from '../compare/files.js';
import type { Plan } from '../plan.js';
import type { Recorded, RecordedEdit } from './edit.js';

/** The edits to Ansible projects that nothing else in the plan shows, since no operation uses those files. */
export function unusedProjectEdits(recorded: Records, planned: Plan, others: readonly Recorded[]): RecordedEdit[] {
  const pairs = new Map<string, readonly [FileRef, FileRef]>();
  for (const [id, spec] of planned.wanted) {
    const record = recorded.get(id);
    for (const { name, project } of isBegun(record) ? spec.operations : []) {
      const before = project && operationOf(record!.spec, name)?.project?.folder;
      if (before) pairs.set(before.digest + project.folder.digest, [before, project.folder]);
    }
  }
  if (pairs.size === 0) return [];
  const pathOfEdit = ({ file }: { readonly file?: FileEdit }): string | undefined =>
    (file?.after ?? file?.before)?.path;
  const shown = new Set([...planned.changes, ...others].flatMap(({ fields }) => fields.map(pathOfEdit)));
  const edits = [...pairs.values()].flatMap(([before, after]) => editedFiles(before, after));
  const byPath = new Map(edits.map((edit) => [pathOfEdit(edit), edit]));
  return [...byPath].flatMap(([path, edit]) => (shown.has(path) ? [] : [{ path: ['ansible_project'], ...edit }]));
}
