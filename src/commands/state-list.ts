import { withState } from '../engine/open-state.js';
import type { StateOptions } from '../engine/options.js';
import { requireState } from '../engine/require-state.js';
import { stateOf } from '../records/status.js';

export interface InstanceSummary {
  readonly id: string;
  readonly kind: 'node' | 'relationship';
  readonly type: string;
  readonly state: string;
}

export function listInstances(options: StateOptions = {}): Promise<InstanceSummary[]> {
  return withState(options, async (state) => {
    await requireState(state);
    return [...state.records.values()].map((record) => ({
      id: record.spec.id,
      kind: record.spec.kind,
      type: record.spec.type,
      state: stateOf(record),
    }));
  });
}
