// Deploys, plans, updates and undeploys examples/multi-tier in a temporary folder, showing each command.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import colors from 'picocolors';

const OPERA = fileURLToPath(new URL('../bin/opera.js', import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), 'opera-demo-'));
// The demo must not reach a real deployment that the shell is set up for.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('OPERA_')));

/** @param {string} comment @param {string} command */
function announce(comment, command) {
  console.log(`\n${colors.dim(`# ${comment}`)}\n${colors.bold(`$ ${command}`)}`);
}

/** @param {string} comment @param {string} args */
function opera(comment, args) {
  announce(comment, `opera ${args}`);
  execFileSync(process.execPath, [OPERA, ...args.split(' ')], { cwd, env, stdio: 'inherit' });
}

/** @param {string} comment */
async function showPage(comment) {
  const url = execFileSync(process.execPath, [OPERA, 'outputs', 'url', '--raw'], { cwd, env }).toString().trim();
  announce(comment, `curl ${url}`);
  /** @type {import('node:http').IncomingMessage} */
  const response = await new Promise((resolve, reject) => get(url, resolve).on('error', reject));
  process.stdout.write(await text(response));
}

cpSync(new URL('../examples/multi-tier', import.meta.url), cwd, {
  recursive: true,
  filter: (path) => !path.endsWith('.opera'),
});
writeFileSync(join(cwd, 'inputs.json'), JSON.stringify({ folder: join(cwd, 'shop') }));

// Ctrl-C reaches the running command too. Outliving it lets the web server be stopped.
process.on('SIGINT', () => undefined);
try {
  opera('Deploy a database, a web server and a storefront.', 'deploy --inputs inputs.json --workers 2 service.yaml');
  await showPage('It is running.');
  opera('See what a new title would change.', 'plan --input title=Sale');
  opera('Apply it. Only the storefront is touched.', 'update --input title=Sale');
  await showPage('The same server, on the same port.');
  opera('Nothing is left to do.', 'plan');
  opera('Take it all down.', 'undeploy');
} catch (thrown) {
  console.error(`The demo stopped: ${thrown instanceof Error ? thrown.message : thrown}`);
  process.exitCode = 1;
  opera('Clean up.', 'undeploy --resume --force');
} finally {
  rmSync(cwd, { recursive: true, force: true });
}
