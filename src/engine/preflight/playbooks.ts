import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { LOCALHOST } from '../../executor/request.js';
import type { OperationRunner, WorkFile } from '../../executor/runner.js';

/** How Ansible says that its YAML reader refused a file, before and since 2.19. */
const REFUSED = /Syntax Error while loading YAML|YAML parsing failed/;

/**
 * Why Ansible could not read a playbook. No other YAML reader accepts just what its does, so ours only finds the
 * suspects, and Ansible is asked about those.
 */
export async function whyUnreadable(playbook: WorkFile, runner: OperationRunner): Promise<Diagnostic | undefined> {
  const { suspectPlaybook } = await import('../../source/playbook.js');
  const suspicion = suspectPlaybook(playbook.path, playbook.content);
  if (!suspicion) return undefined;
  const { failure } = await runner.run({
    instance: playbook.path,
    operation: 'check',
    work: { kind: 'check', language: 'ansible', primary: 'playbook.yaml' },
    files: [{ ...playbook, path: 'playbook.yaml' }],
    inputs: [],
    host: LOCALHOST,
    signal: new AbortController().signal,
    onTask: () => undefined,
  });
  return REFUSED.test(failure?.message ?? '') ? suspicion : undefined;
}
