import type { Artifact, Spec } from '../../model/topology.js';
import { markSensitive, type Value } from '../../values/value.js';
import { compareFiles } from './files.js';
import { edited, type Leaf } from './leaf.js';

export function compareArtifacts(before: Spec, after: Spec): Leaf[] {
  if (before.kind !== 'node' || after.kind !== 'node') return [];
  const named = (artifacts: readonly Artifact[], name: string): Artifact | undefined =>
    artifacts.find((artifact) => artifact.name === name);
  return [...new Set([...before.artifacts, ...after.artifacts].map((artifact) => artifact.name))].flatMap(
    (name): Leaf[] => {
      const [old, now] = [named(before.artifacts, name), named(after.artifacts, name)];
      const files = compareFiles({ kind: 'artifact', name, part: 'file' }, old?.file, now?.file);
      if (!old || !now || old.deployPath?.text === now.deployPath?.text) return files;
      // Format 1 stores a path without its marks, so the old one is taken to be as secret as the new.
      const shown = (path: Value): Value => (now?.deployPath?.sensitive ? markSensitive(path) : path);
      const place = (artifact: Artifact | undefined): Value | undefined =>
        artifact?.deployPath?.text ? shown(artifact.deployPath) : undefined;
      return [...files, edited({ kind: 'artifact', name, part: 'deploy_path' }, place(old), place(now))];
    },
  );
}
