import type { Artifact, Spec } from '../../model/topology.js';
import { string, type Value } from '../../values/value.js';
import { describeFile, edited, type Leaf } from './leaf.js';

export function compareArtifacts(before: Spec, after: Spec): Leaf[] {
  if (before.kind !== 'node' || after.kind !== 'node') return [];
  const named = (artifacts: readonly Artifact[], name: string): Artifact | undefined =>
    artifacts.find((artifact) => artifact.name === name);
  return [...new Set([...before.artifacts, ...after.artifacts].map((artifact) => artifact.name))].flatMap(
    (name): Leaf[] => {
      const [old, now] = [named(before.artifacts, name), named(after.artifacts, name)];
      if (old?.file.digest !== now?.file.digest)
        return [edited({ kind: 'artifact', name, part: 'file' }, describeFile(old?.file), describeFile(now?.file))];
      if (old?.deployPath === now?.deployPath) return [];
      const place = (artifact: Artifact | undefined): Value | undefined =>
        artifact?.deployPath ? string(artifact.deployPath) : undefined;
      return [edited({ kind: 'artifact', name, part: 'deploy_path' }, place(old), place(now))];
    },
  );
}
