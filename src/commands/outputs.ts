import { warning } from '../diagnostics/diagnostic.js';
import { withState } from '../engine/open-state.js';
import { warn, type StateOptions } from '../engine/options.js';
import { outputValues } from '../engine/output-values.js';
import { deployedRevision } from '../engine/require-state.js';
import { mask } from '../secrets/known-secrets.js';
import { toPlain, type Plain } from '../values/plain.js';
import { NULL, hasSensitive, type Value } from '../values/value.js';

export interface OutputsOptions extends StateOptions {
  /** Gives secrets in the clear. Otherwise each is `(sensitive)`. */
  readonly showSensitive?: boolean;
}

export interface OutputValue {
  readonly name: string;
  readonly description: string;
  /** `null` if it is unset. */
  readonly value: Plain;
  /** The same, keeping the form of numbers such as `1.0`. */
  readonly exact: Value;
  readonly sensitive: boolean;
}

/** The topology's outputs, from the state alone. One that cannot be evaluated is null, with a warning. */
export function outputs(options: OutputsOptions = {}): Promise<OutputValue[]> {
  return withState(options, async (state) => {
    const revision = await deployedRevision(state);
    if (!revision) warn(options, [warning('no-state', 'There is no root_file in storage.')]);
    return outputValues(state, options).map(({ name, description, value: found }) => {
      const exact = options.showSensitive ? (found ?? NULL) : mask(found ?? NULL);
      return { name, description, value: toPlain(exact), exact, sensitive: hasSensitive(found) };
    });
  });
}
