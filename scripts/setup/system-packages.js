import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { findProgram, postgresPrograms, say, succeeds } from './programs.js';

/**
 * @typedef {object} Tool
 * @property {string} name its package, for every manager not named in `packages`
 * @property {() => boolean} isPresent
 * @property {Record<string, string>} [packages]
 * @property {string} [debianService] what Debian would start at boot once it is installed
 */

/** @type {Tool} */
export const ANSIBLE = { name: 'ansible-core', isPresent: () => !!findProgram('ansible-playbook') };

/** @type {readonly Tool[]} */
export const TEST_TOOLS = [
  { name: 'git', isPresent: () => !!findProgram('git') },
  { name: 'openssl', isPresent: () => !!findProgram('openssl') },
  { name: 'curl', isPresent: () => !!findProgram('curl') },
  { name: 'sudo', isPresent: () => !!findProgram('sudo') },
  { name: 'procps', packages: { dnf: 'procps-ng' }, isPresent: () => !!findProgram('pgrep') },
  { name: 'nginx', debianService: 'nginx', isPresent: () => !!findProgram('nginx', ['/usr/sbin']) },
  { name: 'openssh-client', packages: { dnf: 'openssh-clients' }, isPresent: () => !!findProgram('ssh') },
  { name: 'openssh-server', debianService: 'ssh', isPresent: () => !!findProgram('sshd', ['/usr/sbin', '/sbin']) },
  {
    name: 'postgresql',
    packages: { dnf: 'postgresql-server' },
    debianService: 'postgresql',
    isPresent: () => !!postgresPrograms(),
  },
];

const INSTALLERS = [
  ['apt-get', 'install', '-y', '--no-install-recommends'],
  ['dnf', 'install', '-y'],
  ['apk', 'add'],
];
const SERVICE_POLICY = '/usr/sbin/policy-rc.d';

/**
 * @param {readonly Tool[]} tools
 * @returns {string[] | undefined} nothing if the machine has no package manager that is known here
 */
function installCommand(tools) {
  const installer = INSTALLERS.find(([manager = '']) => findProgram(manager));
  return installer && [...installer, ...tools.map(({ name, packages }) => packages?.[installer[0] ?? ''] ?? name)];
}

/** @param {readonly Tool[]} tools */
export function howToInstall(tools) {
  const command = installCommand(tools);
  if (command !== undefined) return `Run \`${isRoot() ? '' : 'sudo '}${command.join(' ')}\``;
  return `Install ${tools.map(({ name }) => name).join(', ')} with your package manager`;
}

function isRoot() {
  return process.getuid?.() === 0;
}

/**
 * Does nothing unless this is root on a system with a known package manager.
 * @param {readonly Tool[]} tools
 */
export function installSystemPackages(tools) {
  const command = installCommand(tools);
  if (tools.length === 0 || command === undefined || !isRoot()) return;
  say(command.join(' '));
  if (command[0] !== 'apt-get') return void succeeds(command);

  succeeds(['apt-get', 'update', '-qq']);
  withoutStartingServices(() => succeeds(command, { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } }));
  // The tests start servers of their own, so the next boot need not.
  for (const { debianService } of tools) {
    if (debianService) succeeds(['systemctl', 'disable', debianService], { stdio: 'ignore' });
  }
}

/**
 * Debian starts what it installs, unless a policy script objects. An existing policy is the administrator's.
 * @param {() => void} install
 */
function withoutStartingServices(install) {
  if (existsSync(SERVICE_POLICY)) return install();
  // It objects only while this process lives, in case it is left behind.
  writeFileSync(SERVICE_POLICY, `#!/bin/sh\n[ -d /proc/${process.pid} ] || exit 0\nexit 101\n`, { mode: 0o755 });
  try {
    install();
  } finally {
    rmSync(SERVICE_POLICY, { force: true });
  }
}
