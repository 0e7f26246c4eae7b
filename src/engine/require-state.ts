import { OperaError, error, refusal, type Diagnostic } from '../diagnostics/diagnostic.js';
import { suggest } from '../diagnostics/suggest.js';
import type { Revision } from '../storage/documents.js';
import { StateReader } from '../storage/reader.js';
import type { OpenState } from './open-state.js';

export const LOST_REVISION_HINT =
  "Name the deployed template and its inputs, as in 'opera state repair service.yaml -i inputs.yaml'.";

/** In a database, no state is most likely a misspelt name. */
export async function unknownDeployment({ store, documents }: StateReader): Promise<Diagnostic | undefined> {
  const known = documents.size > 0 ? undefined : await store.deployments?.();
  if (!known) return undefined;
  const hints = [
    suggest(store.name!, known),
    known.length > 0 ? `It holds: ${known.join(', ')}.` : 'It holds none yet.',
  ];
  const message = `There is no deployment '${store.name}' in ${store.location}`;
  return error('unknown-deployment', message, hints.filter(Boolean).join(' '));
}

export async function refuseUnknownDeployment({ reader }: OpenState): Promise<void> {
  const problem = await unknownDeployment(reader);
  if (problem) throw new OperaError([problem]);
}

/** Nothing if nothing was deployed. A misspelt deployment and a lost revision must not pass for that. */
export async function deployedRevision(state: OpenState): Promise<Revision | undefined> {
  await refuseUnknownDeployment(state);
  if (state.revision || state.records.size === 0) return state.revision;
  throw refusal('lost-revision', 'The deployed revision is lost', LOST_REVISION_HINT);
}

export async function requireState(state: OpenState): Promise<Revision> {
  const revision = await deployedRevision(state);
  if (revision) return revision;
  throw refusal(
    'no-state',
    'There is no root_file in storage.',
    "Nothing is deployed here yet: run 'opera deploy TEMPLATE' first.",
  );
}
