import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { refusal, type OperaError } from '../../diagnostics/diagnostic.js';
import { suggest } from '../../diagnostics/suggest.js';
import type { SourceEntry } from '../../parser/config-file.js';
import { defaultStateFolder } from '../../support/file-names.js';
import { listed } from '../../support/words.js';
import type { Value } from '../../values/value.js';
import { openState, readState } from '../open-state.js';
import { openNamedStore, withStore } from '../open-store.js';
import { passphraseOf, type StateOptions } from '../options.js';
import { outputValues } from '../output-values.js';
import { lacksEnvironment, readConfiguration } from './configuration.js';

/** Another deployment's output, with its marks. Only that project's own configuration says where its state is. */
export async function readOtherOutput(
  { project, environment, output }: Extract<SourceEntry, { kind: 'output' }>,
  options: StateOptions,
): Promise<Value> {
  const config = await readConfiguration(project, environment);
  if (config && lacksEnvironment(config)) {
    const names = [...config.environments.keys()].join(', ');
    throw refusal('no-environment', `${config.path} has environments`, `Give the source an 'env', one of: ${names}.`);
  }
  const instancePath = config ? undefined : join(project, defaultStateFolder());
  const notDeployed = (where: string): OperaError =>
    refusal(
      'source-failed',
      `nothing is deployed in ${where}`,
      "Deploy that first, or check the source's 'project' and 'env'.",
    );
  if (instancePath && !existsSync(instancePath)) throw notDeployed(instancePath);

  const other: StateOptions = { config, instancePath, env: {}, passphrase: passphraseOf(options) };
  return withStore(openNamedStore(other), async (store) => {
    const state = await openState(await readState(store, other), other);
    if (!state.revision || state.last?.command === 'undeploy') throw notDeployed(store.location);
    const outputs = outputValues(state, other);
    const found = outputs.find(({ name }) => name === output);
    if (!found) {
      const names = outputs.map(({ name }) => name);
      const hint = suggest(output, names) ?? `It has: ${listed(names) || 'none'}.`;
      throw refusal('unknown-output', `the deployment in ${store.location} has no output '${output}'`, hint);
    }
    if (found.value && found.value.kind !== 'null') return found.value;
    throw refusal('unset-output', `the output '${output}' of the deployment in ${store.location} has no value`);
  });
}
