import { resolve } from 'node:path';
import type { Host, RunFailure } from '../../executor/runner.js';
import { portHint } from '../../records/address.js';
import { entry, isScalar } from '../../values/value.js';
import type { Environment } from '../process/environment.js';

/** How to reach a host: its `ansible_*` variables over the `OPERA_SSH_*` defaults. Playbooks and scripts share it. */
export interface Target {
  /** `local`, `ssh`, or another of Ansible's connection plugins. */
  readonly connection: string;
  readonly address: string;
  readonly user: string;
  readonly port?: string;
  readonly identityFile?: string;
  readonly password?: string;
  readonly python?: string;
  readonly checksKeys: boolean;
  readonly connectSeconds: string;
  /** The user's options for ssh, as shell words: `ansible_ssh_args`, then the common and extra ones. */
  readonly baseOptions: string;
  readonly extraOptions: string;
}

const OFF = /^\s*(f|no?\s*$|off\s*$|0\s*$)/i;

export function checksKeysByDefault(env: Environment): boolean {
  return !OFF.test(env.OPERA_SSH_HOST_KEY_CHECKING ?? '');
}

/** Operations run in another folder. */
export const identityPath = (path: string): string => (path.startsWith('~') ? path : resolve(path));

export function targetOf(host: Host, env: Environment): Target {
  /** Where Ansible has several names for a setting, they are given strongest first. */
  const setting = (...names: string[]): string | undefined =>
    names.map((name) => entry(host.variables, `ansible_${name}`)).find(isScalar)?.text;
  const connection = setting('connection') ?? (host.address === 'localhost' ? 'local' : 'ssh');
  const checking = setting('ssh_host_key_checking', 'host_key_checking');
  const defaultKey = env.OPERA_SSH_IDENTITY_FILE;
  return {
    connection: connection.replace(/^ansible\.(builtin|legacy)\./, '').replace(/^smart$/, 'ssh'),
    address: setting('ssh_host', 'host') ?? host.address,
    user: setting('ssh_user', 'user') ?? env.OPERA_SSH_USER ?? env.ANSIBLE_REMOTE_USER ?? 'centos',
    port: setting('ssh_port', 'port') ?? env.ANSIBLE_REMOTE_PORT,
    identityFile:
      setting('ssh_private_key_file', 'private_key_file') ??
      (defaultKey ? identityPath(defaultKey) : env.ANSIBLE_PRIVATE_KEY_FILE),
    password: setting('ssh_password', 'ssh_pass', 'password'),
    python: setting('python_interpreter'),
    checksKeys: checking === undefined ? checksKeysByDefault(env) : !OFF.test(checking),
    connectSeconds: setting('ssh_timeout') ?? env.ANSIBLE_SSH_TIMEOUT ?? env.ANSIBLE_TIMEOUT ?? '10',
    baseOptions: setting('ssh_args') ?? env.ANSIBLE_SSH_ARGS ?? '-C',
    extraOptions: [
      setting('ssh_common_args') ?? env.ANSIBLE_SSH_COMMON_ARGS ?? '',
      setting('ssh_extra_args') ?? env.ANSIBLE_SSH_EXTRA_ARGS ?? '',
    ].join(' '),
  };
}

/** Refuses an address that ssh would read as an option, or hand to a proxy's shell. */
export function addressFailure(host: Host, target: Target): RunFailure | undefined {
  const isTemplate = host.variables.some(
    ([, value]) => isScalar(value) && value.authored && value.text === target.address,
  );
  const hint = portHint(target.address);
  const isAddress = !hint && /^(?!-)[\p{L}\p{N}_.:%@[\]-]+$/u.test(target.address);
  if (target.connection !== 'ssh' || isAddress || (isTemplate && target.address.startsWith('{{'))) return undefined;
  return {
    kind: 'unreachable',
    message: `'${target.address}' is not a host name or an IP address.`,
    hint: hint ?? "Check the host's address.",
  };
}

export function withoutKeyNotice(stderr: string): string {
  return stderr.replace(/Warning: Permanently added .*\r?\n?/g, '');
}

/** Explains what ssh said when it could not connect. */
export function unreachable(target: Target, said: string): RunFailure {
  if (/REMOTE HOST IDENTIFICATION HAS CHANGED|Host key for .* has changed/.test(said)) {
    const fingerprint = /SHA256:[\w+/]+/.exec(said)?.[0];
    return {
      kind: 'unreachable',
      message: `The host key of ${target.address} has changed since it was first trusted${fingerprint ? `; it is now ${fingerprint}` : ''}.`,
      hostKeyChanged: true,
    };
  }
  const reason = withoutKeyNotice(said).trim();
  // Only ssh's proxy fails like this, and our options for host keys do not reach it.
  if (/UNKNOWN port 65535/.test(said)) {
    return {
      kind: 'unreachable',
      message: `The jump host or proxy for ${target.address} failed: ${reason}`,
      hint: "A jump host's key is checked against your own known_hosts. Connect to it once with ssh to trust its host key.",
    };
  }
  return {
    kind: 'unreachable',
    message: `The host is unreachable: ${reason}`,
    hint: /Permission denied/.test(said)
      ? "Check OPERA_SSH_USER and OPERA_SSH_IDENTITY_FILE, or the host's ansible_user and ansible_ssh_private_key_file."
      : "Check the host's address and port, and that its SSH server is running.",
  };
}
