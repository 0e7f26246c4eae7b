import { warning } from '../diagnostics/diagnostic.js';
import { EvaluationError } from '../functions/arguments.js';
import { fieldValue } from '../records/fields.js';
import { CurrentView } from '../records/views.js';
import { withSecretsMarked } from '../secrets/mark-records.js';
import type { Value } from '../values/value.js';
import type { OpenState } from './open-state.js';
import { warn, type CommonOptions } from './options.js';

/** The deployed outputs, with secrets marked. One that cannot be evaluated has no value, and gets a warning. */
export function outputValues(
  { revision, records, secrets }: OpenState,
  options: CommonOptions,
): { name: string; description: string; value?: Value }[] {
  const scope = new CurrentView(withSecretsMarked(records, secrets));
  return (revision?.outputs ?? []).map((output) => {
    const { name, description } = output;
    try {
      return { name, description, value: fieldValue(output, scope) };
    } catch (thrown) {
      if (!(thrown instanceof EvaluationError)) throw thrown;
      warn(options, [warning('evaluation', `Output ${name} cannot be evaluated: ${thrown.message}`)]);
      return { name, description };
    }
  });
}
