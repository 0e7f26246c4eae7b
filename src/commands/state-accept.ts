import { adoptRevision } from '../engine/adopt-revision.js';
import { concealNewSecrets } from '../engine/conceal.js';
import { loadDesired } from '../engine/load.js';
import { beginWriting, withLockedState } from '../engine/open-state.js';
import type { TemplateOptions, WriteOptions } from '../engine/options.js';
import { recordStateEdit } from '../engine/record-state-edit.js';
import { requireState } from '../engine/require-state.js';
import { accept } from '../planner/accept.js';
import { isNode } from '../records/record.js';

export interface AcceptOptions extends WriteOptions, TemplateOptions {
  /** Templates or instances. Default: all that are deployed. */
  readonly names?: readonly string[];
}

export interface Accepted {
  readonly instances: readonly { readonly id: string; readonly accepted: readonly string[] }[];
  readonly backup: string;
}

/** Records instances as if they had been applied from the present template and inputs, and runs nothing. */
export function acceptInstances(options: AcceptOptions): Promise<Accepted> {
  return withLockedState('state accept', options, async (state) => {
    await requireState(state);
    const desired = await loadDesired(options, state);
    const acceptances = accept(state.records, desired.topology, options.names);
    const instances = acceptances
      .filter(({ record, accepted }) => isNode(record) || accepted.length > 0)
      .map(({ record, accepted }) => ({ id: record.spec.id, accepted }));

    const stateWriter = await beginWriting(state, options);
    const backup = await state.storeWriter.backup();
    await concealNewSecrets(desired, stateWriter, state);
    await adoptRevision(desired, stateWriter, state);
    for (const { record } of acceptances) stateWriter.put(record);
    await recordStateEdit(
      stateWriter,
      'state accept',
      instances.map(({ id }) => ({ id, action: 'accept' })),
    );
    return { instances, backup };
  });
}
