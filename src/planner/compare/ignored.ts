// `opera.ignore_changes` for all but properties, which `properties.ts` settles leaf by leaf.

import { UNSET, findSlot, literal } from '../../model/expression.js';
import { operationOf } from '../../model/lifecycle.js';
import { operationPath, pathOf, slotSubject, startsWith } from '../../model/subject.js';
import type { Artifact, Field, NodeSpec, Operation, Spec } from '../../model/topology.js';
import { fieldValue, orUnset } from '../../records/fields.js';
import { sameValue } from '../../values/meaning.js';
import { ANY } from '../../values/schema.js';
import { hasUnknown, type Entries, type Path } from '../../values/value.js';
import type { Leaf } from './leaf.js';
import { sameExpression, type InputScopes } from './operations.js';
import { differences, revert } from './values.js';

/** The ignored parts of the value at `at`, as paths from there. An empty one is the whole value. */
export function ignoredIn(spec: Spec, at: Path): Path[] {
  const paths = spec.kind === 'node' ? (spec.steering.ignoreChanges ?? []) : [];
  return paths.flatMap((path) => (startsWith(at, path) || startsWith(path, at) ? [path.slice(at.length)] : []));
}

export function isIgnored(spec: Spec, at: Path): boolean {
  return ignoredIn(spec, at).some((path) => path.length === 0);
}

/** Keeping an ignored part's old value rewrites the input around it, which is then no edit either. */
export function isIgnoredLeaf(spec: Spec, { subject, before, after }: Leaf): boolean {
  const at = pathOf(subject);
  return isIgnored(spec, at) || (ignoredIn(spec, at).length > 0 && sameValue(before, after, ANY));
}

/** The wanted spec, with the applied value at each ignored path. */
export function keepIgnored<Of extends Spec>(applied: Spec, wanted: Of, scopes: InputScopes): Of {
  if (applied.kind !== 'node' || wanted.kind !== 'node') return wanted;
  if (!wanted.steering.ignoreChanges?.some(([section]) => section !== 'properties')) return wanted;
  const keeper = new Keeper(applied, wanted, scopes);
  return {
    ...wanted,
    attributes: wanted.attributes.map((field) =>
      keeper.field(pathOf(slotSubject('attribute', field)), findSlot(applied.attributes, field), field),
    ),
    operations: wanted.operations.map((operation) => keeper.operation(operation)),
    artifacts: wanted.artifacts.map((artifact) => keeper.artifact(artifact)),
    metadata: keeper.metadata(),
  };
}

class Keeper {
  constructor(
    private readonly applied: NodeSpec,
    private readonly wanted: NodeSpec,
    private readonly scopes: InputScopes,
  ) {}

  field(at: Path, old: Field | undefined, now: Field): Field {
    const ignored = ignoredIn(this.wanted, at);
    if (ignored.length === 0) return now;
    const { before, after, othersAfter } = this.scopes;
    // What follows only from the node's own properties is judged as those.
    const scope = sameExpression(old?.expression ?? UNSET, now.expression) ? othersAfter : after;
    const [was, is] = [orUnset(() => fieldValue(old, before)), orUnset(() => fieldValue(now, scope))];
    const excused = differences(was, is, now.schema, { ignored, facts: true }).filter((found) => found.excused);
    if (excused.length === 0) return now;
    const value = revert(
      orUnset(() => fieldValue(now, after)),
      excused,
    );
    return hasUnknown(value) ? now : { ...now, expression: literal(value) };
  }

  operation(now: Operation): Operation {
    const old = operationOf(this.applied, now.name);
    const at = operationPath(now.name);
    if (!old || ignoredIn(this.wanted, at).length === 0) return now;
    const from = (...part: Path): Operation => (isIgnored(this.wanted, [...at, ...part]) ? old : now);
    const dropped = old.inputs.flatMap((input) =>
      !findSlot(now.inputs, input) && from('inputs', input.name) === old ? [{ ...input, expression: UNSET }] : [],
    );
    const outputsOf = (source: Operation): Operation['outputs'] =>
      source.outputs.filter(({ output, optional }) => (optional ? now : from('outputs', output)) === source);
    return {
      ...now,
      language: from('primary').language,
      primary: from('primary').primary,
      dependencies: from('dependencies').dependencies,
      project: from('primary') === old || from('dependencies') === old ? old.project : now.project,
      timeoutSeconds: from('timeout').timeoutSeconds,
      host: from('operation_host').host,
      inputs: [...now.inputs, ...dropped].map((input) =>
        this.field([...at, 'inputs', input.name], findSlot(old.inputs, input), input),
      ),
      outputs: [...outputsOf(old), ...outputsOf(now)],
    };
  }

  artifact(now: Artifact): Artifact {
    const old = this.applied.artifacts.find(({ name }) => name === now.name);
    if (!old || !isIgnored(this.wanted, ['artifacts', now.name, 'deploy_path'])) return now;
    return isIgnored(this.wanted, ['artifacts', now.name]) ? old : { ...now, deployPath: old.deployPath };
  }

  metadata(): Entries<string> {
    const isKept = ([key]: readonly [string, string]): boolean =>
      !key.startsWith('opera.') && isIgnored(this.wanted, ['metadata', key]);
    return [...this.wanted.metadata.filter((entry) => !isKept(entry)), ...this.applied.metadata.filter(isKept)];
  }
}
