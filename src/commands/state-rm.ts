import { refusal } from '../diagnostics/diagnostic.js';
import { beginWriting, withLockedState } from '../engine/open-state.js';
import type { WriteOptions } from '../engine/options.js';
import { recordStateEdit } from '../engine/record-state-edit.js';
import { requireState } from '../engine/require-state.js';
import { isSetAside } from '../model/instance-id.js';
import { recordsNamed } from '../records/find.js';
import { generationsAside, hasGenerations, nextGeneration } from '../records/generations.js';
import { isBegun, isNode, isRelationship, newRecord, nextEpoch } from '../records/record.js';

/** Forgets instances and their relationships without running anything. The next update creates those that are still wanted. */
export function forgetInstances(
  options: WriteOptions & { readonly names: readonly string[] },
): Promise<{ forgotten: string[]; backup: string }> {
  return withLockedState('state rm', options, async (state) => {
    await requireState(state);
    const { records } = state;
    const ids = new Set(options.names.flatMap((name) => recordsNamed(name, records)).map(({ spec }) => spec.id));
    for (const record of records.values()) {
      if (isRelationship(record) && (ids.has(record.spec.source) || ids.has(record.spec.target)))
        ids.add(record.spec.id);
      if (isNode(record) && isBegun(record) && ids.has(record.spec.host ?? '') && !ids.has(record.spec.id)) {
        throw refusal(
          'still-hosts',
          `${record.spec.id} is hosted on ${record.spec.host}, and cannot outlive it`,
          'Name both to forget both.',
        );
      }
    }
    const stateWriter = await beginWriting(state, options);
    const backup = await state.storeWriter.backup();
    const epoch = nextEpoch(records);
    const aside = generationsAside(records);
    for (const id of ids) {
      const record = records.get(id)!;
      // What is forgotten may still exist, under a name made from its generation.
      const isNumbered = hasGenerations(record) && isBegun(record) && !isSetAside(id);
      const generation = isNumbered ? nextGeneration([record, ...(aside.get(id) ?? [])]) : record.generation;
      // A blank record stays, so that those who read the instance learn that its values will be new.
      stateWriter.put({ ...newRecord(record.spec), epoch, generation });
      stateWriter.removeFile(id);
    }
    await recordStateEdit(
      stateWriter,
      'state rm',
      [...ids].map((id) => ({ id, action: 'forget' })),
    );
    return { forgotten: [...ids], backup };
  });
}
