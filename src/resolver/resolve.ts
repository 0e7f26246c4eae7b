import { hasErrors, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { Topology } from '../model/topology.js';
import type { Definitions } from '../syntax/definitions.js';
import { assemble } from './assemble.js';
import { checkTypes } from './check-types.js';
import { newBindingCache, type Context } from './context.js';
import { DeployedBindings } from './instances/deployed-bindings.js';
import { expand } from './instances/expand.js';
import { openScope } from './instances/topology-scopes.js';
import type { ResolveOptions } from './options.js';
import { Reporter, withinLimits } from './report.js';
import { SecretInputs } from './secret-inputs.js';
import { SharedParts } from './shared-parts.js';
import { supplyInputs } from './supplied.js';
import { TypeSystem } from './types/shapes.js';
import { unusedImportTest } from './types/unused.js';

export interface Resolved {
  /** Unset if there are errors. It may hold unknown values only when the purpose is `validate`. */
  readonly topology?: Topology;
  readonly diagnostics: Diagnostic[];
  /** Remote files that a deployment needs. Resolve again once they are downloaded. */
  readonly neededUrls: string[];
}

/** Turns what templates say into the instances that they ask for, reporting every problem on the way. */
export function resolve(definitions: Definitions, options: ResolveOptions): Resolved {
  const found = new SecretInputs();
  const first = attempt(definitions, options, { known: new SecretInputs(), found });
  // An input may be read, or quoted in a message, before the read that shows it to be a secret.
  return found.isEmpty ? first : attempt(definitions, options, { known: found, found: new SecretInputs() });
}

function attempt(definitions: Definitions, options: ResolveOptions, secretInputs: Context['secretInputs']): Resolved {
  const report = new Reporter(options.lenient, unusedImportTest(definitions));
  const resolved = withinLimits(() => resolveWith({ definitions, options, report, secretInputs }));
  return resolved ?? { diagnostics: report.diagnostics, neededUrls: [] };
}

function resolveWith(given: Pick<Context, 'definitions' | 'options' | 'report' | 'secretInputs'>): Resolved {
  const { definitions, options, report } = given;
  const base: Context = {
    ...given,
    budget: definitions.budget.fork(),
    types: new TypeSystem(definitions, report),
    deployed: new DeployedBindings(options.bindings),
    instances: new Map(),
    bindingCache: newBindingCache(),
    shared: new SharedParts(),
  };
  checkTypes(base);

  const inventory = definitions.inventory && openScope(definitions.inventory.entry, 'inventory', base);
  if (inventory) expand(inventory, { ...base, deployed: new DeployedBindings([]) });
  const context = { ...base, inventory };
  const { entry, incomplete } = definitions.template;
  const main = openScope(entry, 'main', context);
  if (options.purpose === 'deploy' && main.parts.length === 0 && !incomplete) {
    report.error(
      entry.version,
      'no-topology',
      `${entry.file} has no ${entry.dialect === '2.0' ? 'service' : 'topology'}_template, so there is nothing to deploy.`,
    );
  }
  supplyInputs(main, context);
  const topology = assemble(expand(main, context), context);

  const { diagnostics } = report;
  return {
    ...(!hasErrors(diagnostics) && { topology }),
    diagnostics,
    neededUrls: [...context.bindingCache.neededUrls],
  };
}
