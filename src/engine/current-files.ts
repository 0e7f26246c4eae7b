import { refusal } from '../diagnostics/diagnostic.js';
import { operationOf } from '../model/lifecycle.js';
import type { Operation, Spec } from '../model/topology.js';
import type { OperationStep } from '../planner/tasks/task.js';
import type { Recipe } from '../storage/documents.js';
import { loadDesired, pathOnDisk, type Desired, type LoadDefaults } from './load.js';
import { templateOf, type CommonOptions } from './options.js';

/** The template as it is on disk, and a way to make a call take its files from there. */
export interface CurrentFiles {
  readonly loaded: Desired;
  readonly revise: (call: OperationStep) => OperationStep;
}

/** Loads the template as `plan` would, so that a role or a dependency that was added since is found too. */
export async function loadCurrentFiles(
  recipe: Recipe,
  deployed: LoadDefaults,
  { config, sources, env, onEvent }: CommonOptions,
): Promise<CurrentFiles> {
  const { template } = recipe.sources;
  if (templateOf({ config }) === undefined && pathOnDisk(template, recipe, deployed.home) === undefined)
    throw refusal(
      'no-template',
      `${template.origin} is not here, so there are no current files`,
      'Leave out --current to use the stored ones.',
    );
  const revision = { recipe: { ...recipe, pinned: undefined } };
  const loaded = await loadDesired({ config, sources, env, onEvent }, { ...deployed, revision });
  const specs = new Map([...loaded.topology.nodes, ...loaded.topology.relationships].map((spec) => [spec.id, spec]));
  return { loaded, revise: (call) => withFilesOf(specs.get(call.spec.id), call) };
}

function withFilesOf(current: Spec | undefined, call: OperationStep): OperationStep {
  const { spec, operation } = call;
  const edited = current && operation && operationOf(current, operation.name);
  if (!current || (operation && !edited))
    throw refusal(
      'unknown-operation',
      `The template on disk has no ${operation ? `${operation.name} on ` : ''}${spec.id}`,
      'Leave out --current to use the stored files.',
    );
  return {
    ...call,
    spec: spec.kind === 'node' && current.kind === 'node' ? { ...spec, artifacts: current.artifacts } : spec,
    operation: operation && edited && withDeployedWiring(edited, operation),
  };
}

/** What an operation reads, reports and runs on belongs to the instances that are deployed. */
function withDeployedWiring(edited: Operation, { inputs, outputs, host }: Operation): Operation {
  return { ...edited, inputs, outputs, host };
}
