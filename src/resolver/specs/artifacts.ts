import type { Artifact } from '../../model/topology.js';
import type { ArtifactDefinition } from '../../syntax/definitions.js';
import { siteOf } from '../context.js';
import type { Context, Instance, Site } from '../context.js';
import { bindValue } from '../expressions/bind.js';
import { fileOf } from '../file-refs.js';
import { STRING } from '../types/primitives.js';

export function artifactsOf(instance: Instance, context: Context): Artifact[] {
  const site = siteOf(instance, context);
  return [...instance.entity.artifacts.values()].flatMap((artifact) => {
    const { name, deployPath, checksum } = artifact;
    checkArtifact(artifact, site);
    const file = fileOf(artifact.file, deployPath !== undefined || checksum !== undefined, context);
    const label = `the deploy_path of '${name.text}'`;
    const path = deployPath && bindValue(deployPath, STRING, label, site).expression;
    const place = path?.kind === 'literal' && path.value.kind === 'string' ? path.value : undefined;
    if (path && path.kind !== 'literal' && path.kind !== 'unset') {
      context.report.error(deployPath, 'bad-value', `${label} may read inputs, but no property or attribute.`);
    }
    return file ? [{ name: name.text, file, ...(place && { deployPath: place }) }] : [];
  });
}

/** Checks an artifact's type, properties, file and checksum. */
export function checkArtifact(artifact: ArtifactDefinition, site: Site): void {
  const { context } = site;
  const { report, types, definitions } = context;
  const { name, checksum, checksumAlgorithm } = artifact;
  const type = artifact.type && types.hierarchy.require('artifact', artifact.type);
  const { properties } = types.shapeOf(type);
  for (const { key, value } of type?.broken === false ? artifact.properties : []) {
    const declaration = properties.get(key.text);
    const message = `The artifact '${name.text}' has no property '${key.text}'.`;
    if (declaration) bindValue(value, declaration.schema, `the property '${key.text}' of '${name.text}'`, site);
    else report.errorUnlessLenient(key, 'unknown-property', message, report.suggest(key.text, properties.keys()));
  }
  for (const [property, { required, default: fallback }] of properties) {
    if (!required || fallback || artifact.properties.some(({ key }) => key.text === property)) continue;
    report.errorUnlessLenient(
      name,
      'missing-property',
      `The artifact '${name.text}' lacks the required property '${property}'.`,
    );
  }
  const file = fileOf(artifact.file, false, context);
  if (!checksum || !file || file.tree.length === 0) return;
  const algorithm = checksumAlgorithm?.text ?? 'SHA-256';
  const actual = definitions.files.checksum(artifact.file, algorithm);
  if (actual === undefined) {
    const hint = 'A checksum needs a single file, and an algorithm such as SHA-256, SHA-512 or MD5.';
    report.error(
      checksumAlgorithm ?? checksum,
      'bad-checksum',
      `The ${algorithm} checksum of ${file.path} cannot be worked out.`,
      hint,
    );
  } else if (actual !== checksum.text.toLowerCase()) {
    report.error(
      checksum,
      'bad-checksum',
      `The ${algorithm} checksum of ${file.path} is ${actual}, not the one given here.`,
    );
  }
}
