import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { OperaError, error } from '../../diagnostics/diagnostic.js';
import type { RunFailure } from '../../executor/runner.js';
import type { Vaulted } from '../../loader/request.js';
import { string } from '../../values/value.js';
import type { Operation, OperationResult } from '../operation.js';
import { findProgram, inheritedEnvironment, type Environment } from '../process/environment.js';
import { capture } from '../process/spawn.js';
import { ProcessFolder, Workspace } from '../process/workspace.js';
import { effectiveSettings, withAbsoluteFiles } from './configuration.js';

const NAME_THE_PASSWORD =
  'Name the file or script that holds its password in ANSIBLE_VAULT_PASSWORD_FILE, or as vault_password_file in ansible.cfg.';

interface Decrypted {
  /** Those before the first that could not be opened. */
  readonly opened: Uint8Array[];
  readonly failure?: RunFailure;
}

/** Has `ansible-vault` decrypt them all in one go, with the settings that it finds in the folder `cwd`. */
async function decrypt(
  texts: readonly string[],
  folder: ProcessFolder,
  cwd: string | undefined,
  env: Environment,
): Promise<Decrypted> {
  const program = findProgram('ansible-vault', env);
  if (program === undefined)
    return {
      opened: [],
      failure: { kind: 'failed', message: 'ansible-vault is not on PATH.', hint: 'Install ansible-core.' },
    };
  const paths = texts.map((text, index) => folder.write(`vaulted-${index}`, text));
  const { ok, text } = await capture(
    program,
    ['decrypt', ...paths],
    { ...env, ANSIBLE_LOCAL_TEMP: folder.path('tmp') },
    undefined,
    cwd,
  );
  const contents = paths.map((path) => readFileSync(path));
  if (ok) return { opened: contents };
  const closed = contents.findIndex((content, index) => content.toString() === texts[index]);
  return {
    opened: contents.slice(0, Math.max(0, closed)),
    failure: { kind: 'failed', message: causeIn(text), hint: NAME_THE_PASSWORD },
  };
}

/** Opens vaulted inputs, in a private folder that goes even if we are killed. */
export async function openVaults(
  vaulted: readonly Vaulted[],
  project: string | undefined,
  processEnv: NodeJS.ProcessEnv,
): Promise<Uint8Array[]> {
  const env = withAbsoluteFiles(inheritedEnvironment(processEnv));
  const workspace = await Workspace.open(env);
  try {
    const { opened, failure } = await decrypt(
      vaulted.map(({ text }) => text),
      workspace.newHelperFolder(),
      project !== undefined && namesVaultPassword(project) ? project : undefined,
      env,
    );
    if (!failure) return opened;
    const { location } = vaulted[opened.length]!;
    const hint = `${failure.hint} Or give the input through OPERA_INPUT_<name>, or a command source in opera.config.yaml.`;
    throw new OperaError([
      { ...error('vault', `Cannot decrypt the inputs in ${location.file}: ${failure.message}`, hint), location },
    ]);
  } finally {
    await workspace.close();
  }
}

/** If it does not, the settings of the working folder apply, as they do with no project. */
function namesVaultPassword(project: string): boolean {
  const file = join(project, 'ansible.cfg');
  const settings = effectiveSettings(existsSync(file) ? file : undefined, {});
  return (settings.ANSIBLE_VAULT_PASSWORD_FILE ?? settings.ANSIBLE_VAULT_IDENTITY_LIST) !== undefined;
}

export async function decryptInProject({ folder, env }: Operation, texts: readonly string[]): Promise<OperationResult> {
  const { opened, failure } = await decrypt(texts, folder, folder.work, env);
  const outputs = opened.map((content, index) => [String(index), string(Buffer.from(content).toString())] as const);
  return { failure, outputs, stdout: '', stderr: '' };
}

/** Ansible's own words are not passed on, as they quote what a password script printed. */
function causeIn(said: string): string {
  if (/no vault secrets were found that could decrypt|HMAC verification failed/i.test(said))
    return 'the vault password is wrong.';
  const missing = /password file (.*) was not found/i.exec(said)?.[1];
  if (missing !== undefined) return `the password file ${missing} does not exist.`;
  if (/password (?:client )?script/i.test(said)) return 'the password script failed.';
  if (/Vault password:|password is required|EOFError|Invalid vault password/i.test(said))
    return 'no vault password is given.';
  return 'it is damaged, or is not what ansible-vault wrote.';
}
