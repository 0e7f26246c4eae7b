import { expect, it } from 'vitest';
import { scratchProject } from '../support/project.js';

it('a deployment without a URL is refused, unless a folder is named', async () => {
  const project = scratchProject({ 'state/.keep': '' });
  project.nodes('db: { type: Recorded }');
  for (const OPERA_STATE_URL of ['', undefined]) {
    const env = { OPERA_STATE_URL, OPERA_DEPLOYMENT: 'prod' };
    expect(await project.fails('update service.yaml', { env })).toMatch(/'prod'[^]*OPERA_STATE_URL/);
  }
  expect(await project.fails(['update', '--state-url', '', 'service.yaml'])).toContain('URL is empty');
  expect([project.journal(), project.exists('.opera')]).toEqual([[], false]);
  await project.ok('update -p state service.yaml', { env: { OPERA_DEPLOYMENT: 'prod' } });
  expect(project.journal()).toEqual(['create:db_0']);
});

it.each(['outputs --stateurl=', 'outputs -p ', 'deploy ', 'plan --lock-timeout=', 'update -w ', ''])(
  "the error for 'opera %sURL' masks the password",
  async (command) => {
    for (const url of ['postgres://ci:hun/ter@2@localhost/db', 'postgres://ci@localhost/db?password=hunter']) {
      const { stdout, stderr } = await scratchProject().run(command + url);
      expect(stderr).toContain('(sensitive)');
      expect(stdout + stderr).not.toMatch(/hun\/?ter/);
    }
  },
);
