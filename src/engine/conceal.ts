import { findSlot } from '../model/expression.js';
import type { Field, Spec } from '../model/topology.js';
import { fieldValue, orUnset } from '../records/fields.js';
import type { InstanceRecord } from '../records/record.js';
import { lastReadView } from '../records/views.js';
import { KnownSecrets } from '../secrets/known-secrets.js';
import type { OperationLog } from '../storage/documents.js';
import type { StateReader } from '../storage/reader.js';
import type { StateWriter } from '../storage/writer.js';
import { holdsSecrets, markBySchema } from '../values/conform.js';
import { children, entry, hasSensitive, isScalar, valueAt, type Value } from '../values/value.js';
import type { Desired } from './load.js';
import type { LockedState } from './open-state.js';

/**
 * Takes the values that `desired` newly calls secret out of the history, while it is still known what they are:
 * once one is rotated, nothing could recognise it. An input that is now ephemeral leaves the earlier revisions.
 * Resolves to those values.
 */
export async function concealNewSecrets(
  desired: Desired,
  stateWriter: StateWriter,
  state: LockedState,
): Promise<KnownSecrets> {
  const newSecrets = new KnownSecrets();
  const learn = (old: Value | undefined, now: Value | undefined): void => {
    for (const part of newlyMarked(old, now)) {
      newSecrets.learn(part, true);
      state.secrets.learn(part, true);
    }
  };
  for (const [name, now] of desired.revision.recipe.inputs) {
    // Earlier revisions stay unmarked, so only the current one tells whether a mark is new.
    const current = entry(state.revision?.recipe.inputs ?? [], name);
    if (current && newlyMarked(current, now).length === 0) continue;
    for (const { recipe } of stateWriter.revisions.values()) learn(entry(recipe.inputs, name), now);
  }
  const { ephemeral = [] } = desired.revision.recipe;
  for (const [number, revision] of stateWriter.revisions) {
    const { inputs } = revision.recipe;
    const kept = inputs.filter(([name]) => !ephemeral.includes(name));
    if (kept.length === inputs.length) continue;
    for (const name of ephemeral)
      for (const secrets of [newSecrets, state.secrets]) secrets.learn(entry(inputs, name), true);
    stateWriter.rewriteRevision(number, { ...revision, recipe: { ...revision.recipe, inputs: kept } });
  }
  for (const spec of [...desired.topology.nodes, ...desired.topology.relationships]) {
    const record = state.records.get(spec.id);
    for (const [old, { schema, expression }] of record ? heldValues(record, spec) : []) {
      learn(old, markBySchema(old, schema));
      if (expression.kind === 'literal') learn(old, expression.value);
    }
  }
  if (newSecrets.isEmpty) return newSecrets;

  await redactHistory(newSecrets, stateWriter, state.reader);
  if (stateWriter.cipher.encryption) await state.storeWriter.deleteBackups();
  return newSecrets;
}

/** Each value that a record holds, with the field that `spec` has in its place. */
function* heldValues(record: InstanceRecord, spec: Spec): Generator<[Value, Field]> {
  const scope = lastReadView(record);
  const fields = [...spec.attributes, ...spec.properties];
  const inputsOf = (name: string): readonly Field[] => spec.operations.find((it) => it.name === name)?.inputs ?? [];
  const groups = [
    [record.spec.properties, spec.properties],
    [record.spec.attributes, spec.attributes],
    ...record.spec.operations.map(({ name, inputs }) => [inputs, inputsOf(name)] as const),
  ] as const;
  for (const [before, after] of groups) {
    for (const field of after.filter(mayBeSecret)) {
      const held = findSlot(before, field);
      const old = orUnset(() => fieldValue(held, scope));
      if (old) yield [markBySchema(old, held!.schema), field];
    }
  }
  for (const slot of record.reported) {
    const field = findSlot(fields, slot);
    if (field) yield [slot.value, field];
  }
}

const mayBeSecret = ({ schema, expression }: Field): boolean =>
  holdsSecrets(schema) || (expression.kind === 'literal' && hasSensitive(expression.value));

/** The parts of `old` that are not marked, though `now` is in the same place. */
function newlyMarked(old: Value | undefined, now: Value | undefined): Value[] {
  if (!old || !now || old.sensitive) return [];
  if (isScalar(old)) return now.sensitive ? [old] : [];
  const steps = old.kind === 'map' ? old.entries.map(([key]) => key) : [...children(old).keys()];
  return steps.flatMap((step) => newlyMarked(valueAt(old, [step]), now.sensitive ? now : valueAt(now, [step])));
}

async function redactHistory(secrets: KnownSecrets, stateWriter: StateWriter, reader: StateReader): Promise<void> {
  for (const [number, run] of stateWriter.runs) {
    const error = run.error && secrets.redact(run.error);
    if (error !== run.error) stateWriter.setRun(number, { ...run, error });
    let index = 0;
    for await (const log of reader.logs(number, stateWriter.cipher)) {
      const clean: OperationLog = { ...log, stdout: secrets.redact(log.stdout), stderr: secrets.redact(log.stderr) };
      if (clean.stdout !== log.stdout || clean.stderr !== log.stderr) await stateWriter.writeLog(number, index, clean);
      index++;
    }
  }
}
