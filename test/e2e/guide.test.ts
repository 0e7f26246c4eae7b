import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, it, onTestFinished } from 'vitest';
import { OPERA, scratchProject } from '../support/project.js';
import { sparePort } from '../support/sshd.js';

it('the guide from an Ansible repository works as written, in an empty folder', async () => {
  const root = fileURLToPath(new URL('../..', import.meta.url));
  const blocks = readFileSync(`${root}/docs/from-ansible.md`, 'utf8').match(/(?<=```sh\n)[^]*?(?=```)/g)!;
  const project = scratchProject();
  onTestFinished(async () => void (await project.run('undeploy --env dev --resume --force')));
  const env = { OPERA_TS: root, OPERA, DEV_PORT: String(await sparePort()), no_proxy: '127.0.0.1' };
  const script = `opera() { "$OPERA" "$@"; }\n${blocks.join('')}`;
  const { status, stdout, stderr } = await project.spawn('bash', ['-ec', script], { env }).result;
  expect(status, stderr).toBe(0);
  expect(stderr).not.toContain('warning');
  expect(stdout.match(/^.*(?=: apples)/gm)).toEqual(['The corner shop 1.0', 'Sale 1.0', 'Sale 2.0']);
  expect(project.snapshot('dev')).toEqual({});
});
