// Takes a fresh clone to a working one. It runs before `npm ci`, so it may import no package.
import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { delimiter, join } from 'node:path';
import { installLocalAnsible, LOCAL_ANSIBLE_BIN } from './setup/local-ansible.js';
import { installNodePackages } from './setup/node-packages.js';
import { ROOT, say, SetupError, succeeds } from './setup/programs.js';
import { ANSIBLE, howToInstall, installSystemPackages, TEST_TOOLS } from './setup/system-packages.js';

const USAGE = 'usage: node scripts/setup.js [--for tests] [--then COMMAND...]';

/** @param {readonly string[]} args */
function main(args) {
  const split = args.includes('--then') ? args.indexOf('--then') : args.length;
  const options = args.slice(0, split).join(' ');
  if (!['', '--for tests'].includes(options) || split === args.length - 1) {
    console.error(USAGE);
    process.exit(2);
  }

  // The local environment comes last, so that its Python does not hide the user's.
  process.env.PATH = [join(ROOT, 'node_modules', '.bin'), process.env.PATH, LOCAL_ANSIBLE_BIN].join(delimiter);
  installNodePackages();
  if (!succeeds(['npm', 'run', '--silent', 'build'])) throw new SetupError('`npm run build` failed.');
  installTools(options === '' ? [ANSIBLE] : [ANSIBLE, ...TEST_TOOLS]);

  const [program, ...rest] = args.slice(split + 1);
  if (program !== undefined) handOver(program, rest);
}

/** @param {readonly import('./setup/system-packages.js').Tool[]} tools */
function installTools(tools) {
  const findMissing = () => tools.filter((tool) => !tool.isPresent());
  if (!ANSIBLE.isPresent()) installLocalAnsible();
  installSystemPackages(findMissing());

  const missing = findMissing();
  if (missing.length === 0) return;
  const problem = `could not install ${missing.map(({ name }) => name).join(', ')}. ${howToInstall(missing)}`;
  if (missing.includes(ANSIBLE) || process.env.CI === 'true') throw new SetupError(`${problem}, then try again.`);
  say(`${problem} to run the tests that need it.`);
}

/**
 * Runs the command and ends as it does.
 * @param {string} program
 * @param {readonly string[]} args
 */
function handOver(program, args) {
  const child = spawn(program, args, { stdio: 'inherit' });
  // A terminal sends Ctrl-C to the command itself; passing it on would make it count twice.
  process.on('SIGINT', () => undefined);
  process.on('SIGTERM', () => child.kill('SIGTERM'));
  child.on('error', ({ message }) => {
    say(`cannot run ${program}: ${message}`);
    process.exit(127);
  });
  child.on('exit', (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
}

try {
  main(process.argv.slice(2));
} catch (thrown) {
  if (!(thrown instanceof SetupError)) throw thrown;
  say(thrown.message);
  process.exitCode = 1;
}
