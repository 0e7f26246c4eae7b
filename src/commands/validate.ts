import { OperaError, type Diagnostic } from '../diagnostics/diagnostic.js';
import { fileLayers, inputsJinjaOf, singleLayers } from '../engine/inputs.js';
import { environmentOf, warn, type CommonOptions, type TemplateOptions } from '../engine/options.js';
import { load } from '../loader/load.js';
import type { Loaded } from '../loader/request.js';

export interface ValidateOptions extends CommonOptions, TemplateOptions {
  /** Also checks the syntax of every lifecycle operation's playbook or script. */
  readonly executors?: boolean;
}

/** Resolves to the warnings. Throws an `OperaError` with every problem if there is an error. It touches no state. */
export async function validate(options: ValidateOptions = {}): Promise<readonly Diagnostic[]> {
  const env = environmentOf(options);
  const loaded: Loaded = await load({
    purpose: 'validate',
    template: { path: options.template ?? '.' },
    substitutes: (options.substitutes ?? []).map((path) => ({ path })),
    inventory: options.inventory === undefined ? undefined : { path: options.inventory },
    inputs: [...(await fileLayers(options)), ...singleLayers(options, env)],
    inputsJinja: inputsJinjaOf(options.inputsJinja, env),
    lenient: options.lenient === true,
    allowDangling: options.allowDangling === true,
    offline: options.offline === true,
    bindings: [],
    downloads: [],
    readStored: () => Promise.reject(new Error('Validation has no stored files')),
  });
  warn(options, loaded.warnings);
  if (options.executors) {
    const { checkSyntax } = await import('../engine/check-syntax.js');
    const failures = await checkSyntax(loaded, options);
    if (failures.length > 0) throw new OperaError(failures);
  }
  return loaded.warnings;
}
