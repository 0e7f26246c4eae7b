import { refusal } from '../diagnostics/diagnostic.js';
import { beginWriting, withLockedState } from '../engine/open-state.js';
import type { WriteOptions } from '../engine/options.js';
import { recordStateEdit } from '../engine/record-state-edit.js';
import { requireState } from '../engine/require-state.js';
import { recordsNamed } from '../records/find.js';
import { isNode } from '../records/record.js';

/** Forgets the SSH keys of a node's instances, so that the next ones are trusted. Resolves to the ids that had one. */
export function trustHost(options: WriteOptions & { readonly name: string }): Promise<string[]> {
  return withLockedState('state trust', options, async (state) => {
    await requireState(state);
    const named = recordsNamed(options.name, state.records);
    const hosts = named.filter(({ knownHosts }) => knownHosts);
    if (hosts.length === 0) {
      const machine = named.find(isNode)?.spec.machine;
      if (machine === undefined || !state.records.get(machine)?.knownHosts) return [];
      const hint = `For the key of its host, run 'opera state trust ${machine}'.`;
      throw refusal('unknown-node', `${options.name} has no host key of its own`, hint);
    }
    const stateWriter = await beginWriting(state, options);
    for (const record of hosts) stateWriter.put({ ...record, knownHosts: undefined });
    const ids = hosts.map(({ spec }) => spec.id);
    await recordStateEdit(
      stateWriter,
      'state trust',
      ids.map((id) => ({ id, action: 'trust' })),
    );
    return ids;
  });
}
