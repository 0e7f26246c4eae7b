import { posix } from 'node:path';
import { error, warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { LOCALHOST } from '../../executor/request.js';
import type { OperationRunner } from '../../executor/runner.js';
import { projectRunOf } from '../../executor/work-files.js';
import type { ProjectUse } from '../../model/project.js';
import type { ContentReader } from '../../model/sources.js';
import type { OperationStep } from '../../planner/tasks/task.js';
import { KnownSecrets } from '../../secrets/known-secrets.js';
import { groupBy } from '../../support/group-by.js';

/** A whole file, or the text of a `!vault` value. */
const VAULTED = /\$ANSIBLE_VAULT;.*(?:\r?\n[ \t]*[\da-f]+(?=[ \t]*\r?$))+/gm;

interface Vault {
  readonly path: string;
  readonly text: string;
  readonly required: boolean;
}

/** Opens the vaults that the calls' projects will read, so that a wrong password stops nothing half-way, and learns their secrets. */
export async function openProjectVaults(
  calls: readonly OperationStep[],
  readContent: ContentReader,
  runner: OperationRunner,
  secrets: KnownSecrets,
): Promise<Diagnostic[]> {
  const uses = calls.flatMap(({ operation }) => (operation?.project?.vaults.length ? operation.project : []));
  const problems: Diagnostic[] = [];
  for (const sameProject of groupBy(new Set(uses), ({ folder }) => folder.digest).values()) {
    const vaults = await vaultsOf(sameProject, readContent);
    if (vaults.length === 0) continue;
    const { outputs, failure } = await runner.run({
      instance: sameProject[0]!.folder.path,
      operation: 'decrypt',
      work: { kind: 'decrypt', texts: vaults.map(({ text }) => text) },
      files: [],
      inputs: [],
      host: LOCALHOST,
      project: projectRunOf(sameProject[0]!, undefined, readContent),
      signal: new AbortController().signal,
      onTask: () => undefined,
    });
    for (const [, value] of outputs) secrets.learn(value, true);
    const closed = vaults[outputs.length];
    if (!failure || !closed) continue;
    const message = `Cannot decrypt ${closed.path}: ${failure.message}`;
    problems.push((closed.required ? error : warning)('vault', message, failure.hint));
  }
  return problems;
}

/** The required ones come first, as `ansible-vault` stops at the first that it cannot open. */
async function vaultsOf(uses: readonly ProjectUse[], readContent: ContentReader): Promise<Vault[]> {
  const { folder } = uses[0]!;
  const named = groupBy(
    uses.flatMap(({ vaults }) => vaults),
    ({ path }) => path,
  );
  const vaults: Vault[] = [];
  for (const { path, digest } of folder.tree.filter((file) => named.has(file.path))) {
    const required = named.get(path)!.some((vault) => vault.required);
    for (const text of new TextDecoder().decode(await readContent(digest)).match(VAULTED) ?? [])
      vaults.push({ path: posix.join(folder.path, path), text: text.replace(/^[ \t]+|\r/gm, ''), required });
  }
  return vaults.sort((a, b) => Number(b.required) - Number(a.required));
}
