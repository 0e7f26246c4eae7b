import { OperaError, type Diagnostic } from '../diagnostics/diagnostic.js';
import { fileLayers, withConfiguredFiles } from '../engine/inputs.js';
import { NOTHING_DEPLOYED, loadRequest } from '../engine/load-request.js';
import { templateOf, warn, type CommonOptions, type TemplateOptions } from '../engine/options.js';
import { load } from '../loader/load.js';
import type { InputLayer } from '../loader/request.js';
import { UNKNOWN } from '../values/value.js';

export interface ValidateOptions extends CommonOptions, TemplateOptions {
  /** Also checks the syntax of every lifecycle operation's playbook or script. */
  readonly executors?: boolean;
}

/** Resolves to the warnings. Throws an `OperaError` with every problem if there is an error. It touches no state. */
export async function validate(options: ValidateOptions = {}): Promise<readonly Diagnostic[]> {
  const named = { ...options, template: templateOf(options) ?? '.' };
  // No source is read, but each must name an input, which then counts as given.
  const pending = (options.sources ?? []).map(({ name, from }): InputLayer => ({
    kind: 'values',
    values: [[name, UNKNOWN]],
    from,
  }));
  const inputs = [...(await fileLayers(withConfiguredFiles(options))), ...pending];
  const request = loadRequest('validate', named, inputs, NOTHING_DEPLOYED);
  // Only the state and the runners compare digests, so without them the files are numbered, which is quicker.
  let files = 0;
  const loaded = await load(options.executors ? request : { ...request, digestOf: () => String(files++) });
  warn(options, loaded.warnings);
  if (options.executors) {
    const { checkSyntax } = await import('../engine/check-syntax.js');
    const failures = await checkSyntax(loaded, options);
    if (failures.length > 0) throw new OperaError(failures);
  }
  return loaded.warnings;
}
