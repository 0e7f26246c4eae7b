import { warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { KnownSecrets } from '../secrets/known-secrets.js';
import type { KeptFolder, RunRequest } from './runner.js';

export function keptFolderWarnings(
  kept: KeptFolder,
  { instance, operation }: Pick<RunRequest, 'instance' | 'operation'>,
  secrets: KnownSecrets,
): Diagnostic[] {
  const message = `The folder of ${operation} on ${instance} is kept at ${kept.path}`;
  const notice = warning('kept-workdir', message, `To run it again by hand:\n${kept.command}`);
  if (secrets.isEmpty || !kept.holds((text) => secrets.redact(text) !== text)) return [notice];
  return [notice, warning('kept-secrets', `${kept.path} holds secrets in the clear`, 'Remove it when you are done.')];
}
