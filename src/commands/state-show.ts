import { withState } from '../engine/open-state.js';
import type { StateOptions } from '../engine/options.js';
import { requireState } from '../engine/require-state.js';
import { recordsNamed } from '../records/find.js';
import { generationInputs } from '../records/generations.js';
import type { InstanceRecord } from '../records/record.js';
import { mask } from '../secrets/known-secrets.js';
import { withSecretsMarked } from '../secrets/mark-records.js';
import { attributesOf } from '../storage/xopera/instance-file.js';
import { NULL, list, map, type Value } from '../values/value.js';

/** An instance's attributes and generation, or a list of them if `name` stands for several instances. */
export function showInstance(
  options: StateOptions & { readonly name: string; readonly showSensitive?: boolean },
): Promise<Value> {
  return withState(options, async (state) => {
    await requireState(state);
    const shown = (record: InstanceRecord): Value => {
      const attributes = map([
        ...attributesOf(record).map(({ name, value }) => [name, value ?? NULL] as const),
        ...generationInputs(record.spec, state.records),
      ]);
      return options.showSensitive ? attributes : mask(attributes);
    };
    const found = recordsNamed(options.name, withSecretsMarked(state.records, state.secrets)).map(shown);
    return found.length === 1 ? found[0]! : list(found);
  });
}
