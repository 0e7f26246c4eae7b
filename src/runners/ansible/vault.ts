import { readFileSync } from 'node:fs';
import { OperaError, error } from '../../diagnostics/diagnostic.js';
import type { Vaulted } from '../../loader/request.js';
import { findProgram, inheritedEnvironment } from '../process/environment.js';
import { capture } from '../process/spawn.js';
import { Workspace } from '../process/workspace.js';
import { withAbsoluteFiles } from './configuration.js';

const HOW_TO_UNLOCK =
  'Name the file or script that holds its password in ANSIBLE_VAULT_PASSWORD_FILE, or as vault_password_file in ansible.cfg. Or give the input through OPERA_INPUT_<name>, or a command source in opera.config.yaml.';

/** Has `ansible-vault` decrypt them all in one go, in a private folder that goes even if we are killed. */
export async function openVaults(
  vaulted: readonly Vaulted[],
  project: string | undefined,
  processEnv: NodeJS.ProcessEnv,
): Promise<Uint8Array[]> {
  const env = withAbsoluteFiles(inheritedEnvironment(processEnv));
  const refuse = ({ location }: Vaulted, cause: string, hint: string): OperaError =>
    new OperaError([{ ...error('vault', `Cannot decrypt the inputs in ${location.file}: ${cause}`, hint), location }]);
  const program = findProgram('ansible-vault', env);
  if (program === undefined) throw refuse(vaulted[0]!, 'ansible-vault is not on PATH.', 'Install ansible-core.');

  const workspace = await Workspace.open(env);
  try {
    const folder = workspace.newHelperFolder();
    const paths = vaulted.map(({ text }, index) => folder.write(`vaulted-${index}`, text));
    const { ok, text } = await capture(program, ['decrypt', ...paths], env, undefined, project);
    if (ok) return paths.map((path) => readFileSync(path));
    const failed = vaulted.find(({ text }, index) => readFileSync(paths[index]!, 'utf8') === text) ?? vaulted[0]!;
    throw refuse(failed, causeIn(text), HOW_TO_UNLOCK);
  } finally {
    await workspace.close();
  }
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
