import { execFileSync, spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const SSHD = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin', '/usr/local/sbin']
  .map((folder) => join(folder, 'sshd'))
  .find((path) => path.startsWith('/') && existsSync(path));

/** For `describe.skipIf`. Never true under CI, where `startSshd` fails instead. */
export const skipWithoutSshd = SSHD === undefined && process.env.CI !== 'true';

export interface Sshd {
  readonly address: '127.0.0.1';
  readonly port: number;
  readonly user: string;
  readonly identityFile: string;
  /** The HOME of its sessions: an empty scratch folder. */
  readonly home: string;
  /** False where an ordinary user's sshd may not hand out terminals, as in some containers. */
  readonly hasTerminals: boolean;
  /** The inventory variables that reach it. */
  readonly variables: Readonly<Record<string, string | number | boolean>>;
  /** How many times a client has logged in. */
  logins(): number;
  /** Listens on the same port with a new host key, like a rebuilt machine. Open connections stay open. */
  changeHostKey(): Promise<void>;
  stop(): Promise<void>;
}

/** A loopback port on which nothing listens. */
export async function sparePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Starts a real OpenSSH server on loopback that lets the current user in with a throwaway key. */
export async function startSshd(): Promise<Sshd> {
  if (SSHD === undefined) throw new Error('sshd was not found: install openssh-server.');
  const folder = mkdtempSync(join(tmpdir(), 'sshd-'));
  const path = (name: string): string => join(folder, name);
  const port = await sparePort();
  const { username: user, uid } = userInfo();
  // Run as root, Debian's sshd needs this folder, which only its service creates.
  if (uid === 0 && process.platform === 'linux') mkdirSync('/run/sshd', { recursive: true, mode: 0o755 });
  mkdirSync(path('home'));
  makeKey(path('client'));
  const settings = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey "${path('host')}"`,
    `AuthorizedKeysFile "${path('client.pub')}"`,
    `AllowUsers ${user}`,
    // Keeps the user's shell start-up files, which can be slow, out of the sessions.
    `SetEnv "HOME=${path('home')}"`,
    'PidFile none',
    'StrictModes no',
    // Without PAM, an sshd that can read the password file refuses an account whose password is locked.
    `UsePAM ${uid === 0 && hasLockedPassword(user) ? 'yes' : 'no'}`,
    'PasswordAuthentication no',
    'KbdInteractiveAuthentication no',
    'PermitRootLogin prohibit-password',
    'PermitUserRC no',
    'Subsystem sftp internal-sftp',
  ];
  writeFileSync(path('config'), `${settings.join('\n')}\n`);
  const log = (): string => readFileSync(path('log'), 'utf8');

  async function listen(): Promise<ChildProcess> {
    makeKey(path('host'));
    writeFileSync(path('log'), '');
    const child = spawn(SSHD!, ['-D', '-f', path('config'), '-E', path('log')], { stdio: 'ignore' });
    while (!log().includes('Server listening')) {
      if (child.exitCode !== null) throw new Error(`sshd did not start: ${log()}`);
      await sleep(20);
    }
    return child;
  }

  let server = await listen();
  const kill = (): boolean => server.kill();
  const halt = async (): Promise<unknown> => kill() && once(server, 'exit');
  process.once('exit', kill);
  const probe = ['-tt', '-F', '/dev/null', '-o', 'StrictHostKeyChecking=no', '-o', 'UserKnownHostsFile=/dev/null'];
  const login = ['-i', path('client'), '-p', String(port), '127.0.0.1', 'true'];
  const hasTerminals = uid === 0 || spawnSync('ssh', [...probe, ...login]).status === 0;
  return {
    address: '127.0.0.1',
    port,
    user,
    identityFile: path('client'),
    home: path('home'),
    hasTerminals,
    variables: {
      ansible_port: port,
      ansible_user: user,
      ansible_ssh_private_key_file: path('client'),
      ansible_ssh_use_tty: hasTerminals,
      ansible_remote_tmp: path('home/tmp'),
    },
    logins: () => log().split('Accepted publickey').length - 1,
    async changeHostKey() {
      await halt();
      server = await listen();
    },
    async stop() {
      process.off('exit', kill);
      await halt();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

function hasLockedPassword(user: string): boolean {
  return existsSync('/etc/shadow') && `\n${readFileSync('/etc/shadow', 'utf8')}`.includes(`\n${user}:!`);
}

function makeKey(path: string): void {
  rmSync(path, { force: true });
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', path]);
}
