import { planFor } from '../engine/apply-plan.js';
import { DiffView } from '../engine/diff-view.js';
import { loadDesired } from '../engine/load.js';
import { withState } from '../engine/open-state.js';
import type { StateOptions, TemplateOptions } from '../engine/options.js';
import { requireState } from '../engine/require-state.js';
import type { Value } from '../values/value.js';

export interface DiffOptions extends StateOptions, TemplateOptions {
  /** Leaves out what follows from the instances: `dependencies` and `state`. */
  readonly templateOnly?: boolean;
}

/** The plan, in the shape of xOpera's diff. */
export function diff(options: DiffOptions): Promise<Value> {
  return withState(options, async (state) => {
    await requireState(state);
    const { plan } = planFor(state, await loadDesired(options, state), { preview: true });
    return new DiffView(plan, state, options.templateOnly === true).root.toValue();
  });
}
