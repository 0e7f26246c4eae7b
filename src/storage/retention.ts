import { digestsOf, type FileRef } from '../model/sources.js';
import type { Records } from '../records/record.js';
import type { Revision, Run } from './documents.js';

export const RETAINED_RUNS = 30;

/** Runs that made a revision deployed. The last few outlive any number of refreshes and failures, for `rollback`. */
const RETAINED_DEPLOYS = 10;

export function isDeploying(run: Run): boolean {
  return ['deploy', 'update', 'rollback', 'import', 'state accept'].includes(run.command);
}

export function retained(
  runs: ReadonlyMap<number, Run>,
  current: number | undefined,
): { runs: Set<number>; revisions: Set<number> } {
  const all = [...runs];
  const deploys = all.filter(([, run]) => isDeploying(run) && run.outcome === 'succeeded');
  const kept = [...all.slice(-RETAINED_RUNS), ...deploys.slice(-RETAINED_DEPLOYS)];
  return {
    runs: new Set(kept.map(([number]) => number)),
    revisions: new Set([current, ...kept.map(([, run]) => run.revision)].filter((number) => number !== undefined)),
  };
}

/** The digests that must stay. A record keeps its own files, however old the revision that they came with. */
export function filesOf(records: Records, revisions: Iterable<Revision>): Set<string> {
  const digests = new Set([...revisions].flatMap((revision) => digestsOf(revision.recipe.sources)));
  // Many records share the tree of a project.
  const trees = new Set<FileRef['tree']>();
  for (const { spec } of records.values()) {
    const artifacts = spec.kind === 'node' ? spec.artifacts.map(({ file }) => file) : [];
    const own = spec.operations.flatMap(({ primary, dependencies, project }) => [
      primary,
      ...dependencies,
      ...(project ? [project.folder, ...project.uses] : []),
    ]);
    for (const { tree } of [...artifacts, ...own]) trees.add(tree);
  }
  for (const tree of trees) for (const { digest } of tree) digests.add(digest);
  return digests;
}
