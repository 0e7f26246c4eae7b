import { describe, expect, it } from 'vitest';
import { PLAIN } from '../../src/cli/render/palette.js';
import { renderDuration, renderProgress } from '../../src/cli/render/progress.js';
import { scratchProject } from '../support/project.js';
import { onTerminal, type Terminal } from './terminal.js';

const CTRL_C = '\x03';
const COLOUR = /\[\d+m/;

const hasCursor = (terminal: Terminal): boolean =>
  terminal.raw().lastIndexOf('\x1b[?25h') > terminal.raw().lastIndexOf('\x1b[?25l');
const withoutTimes = (screen: string): string => screen.replace(/\d+\.\ds|\d+m\d\ds/g, 'TIME');

it('undeploy asks nothing on a terminal', async () => {
  const project = scratchProject();
  project.nodes('db: { type: Recorded }');
  await project.ok('deploy service.yaml');
  expect(await onTerminal(project, 'undeploy').status).toBe(0);
  expect(project.journal()).toEqual(['create:db_0', 'delete:db_0']);
});

describe('the live view', () => {
  it('shows each worker and its task, follows a resize, and ends with masked outputs', async () => {
    const project = scratchProject();
    project.service(`
      topology_template:
        inputs:
          password: { type: string, default: hunter2, metadata: { sensitive: true } }
        node_templates:
          db: { type: Played }
          web_with_a_name_that_is_too_long_to_fit: { type: Recorded }
        outputs:
          serial: { value: { get_attribute: [db, serial] } }
          password: { value: { get_input: password } }`);
    const [db, web] = ['db_0', 'web_with_a_name_that_is_too_long_to_fit_0'].map((id) => project.holdAt(`create:${id}`));
    const terminal = onTerminal(project, 'deploy -w 2 service.yaml');
    await terminal.shows(/0\/2 operations +\d.*\n. db_0 create .* · Record the operation\n. web_\w+_fit_0 create/);

    terminal.narrow();
    const narrow = await terminal.shows(/db_0 create .*\n {4}Record the operation\n. web_\w+… \d/);
    expect(narrow.split('\n').filter((line) => line.length >= 40)).toEqual([]);

    db!.release();
    await terminal.shows(/^✓ db_0 deployed.*\n.*1\/2 operations/);
    web!.release();
    expect(await terminal.status).toBe(0);
    expect(withoutTimes(terminal.screen()).split('\n')).toEqual([
      '✓ db_0 deployed TIME',
      '✓ web_with_a_name_that_is_too_long_to_fit_0 deployed TIME',
      '',
      'Done: 2 created; 2 operations in TIME.',
      '',
      'Outputs:',
      '  serial   = 1',
      '  password = (sensitive)',
      '',
    ]);
    expect(terminal.raw()).toMatch(COLOUR);
    expect(hasCursor(terminal)).toBe(true);
  });

  it("keeps a failure's output and cause on the screen, uncoloured under NO_COLOR", async () => {
    const project = scratchProject();
    project.nodes('db: { type: Played }');
    project.failAt('create:db_0');
    const terminal = onTerminal(project, 'deploy service.yaml', { NO_COLOR: '1' });
    expect(await terminal.status).toBe(1);
    expect(terminal.screen()).toMatch(/^✗ db_0 Standard.create failed.*\n {2}│ PLAY \[all\]\n/);
    expect(terminal.screen()).toMatch(/│ .*was told to fail/);
    expect(terminal.screen()).toMatch(/Stopped after 0 of 1 operation in .*\nerror: Error processing node db_0/);
    expect(terminal.raw()).not.toMatch(COLOUR);
    expect(hasCursor(terminal)).toBe(true);
  });

  it('waits at Ctrl-C, stops at the second, and restores the cursor', async () => {
    const project = scratchProject();
    project.nodes('db: { type: Recorded }');
    const held = project.holdAt('create:db_0');
    const terminal = onTerminal(project, 'deploy service.yaml');
    await held.reached();
    terminal.type(CTRL_C);
    await terminal.shows(/^warning: Interrupted: .*\n.*\n.*0\/1 operations/);
    terminal.type(CTRL_C);
    expect(await terminal.status).toBe(1);
    expect(terminal.screen()).toContain('opera deploy --resume');
    expect(terminal.screen()).not.toMatch(/\^C|0\/1 operations/);
    expect(hasCursor(terminal)).toBe(true);
  });

  it.each([
    ['--verbose', 'deploy -v service.yaml', {}],
    ['TERM=dumb', 'deploy service.yaml', { TERM: 'dumb' }],
  ])("gives way to xOpera's lines with %s", async (_, args, env) => {
    const project = scratchProject();
    project.nodes('db: { type: Recorded }');
    const terminal = onTerminal(project, args, env);
    expect(await terminal.status).toBe(0);
    expect(terminal.raw()).toContain('[Worker_0]     Executing create on db_0');
    expect(terminal.raw()).not.toContain('\x1b');
  });

  it('fits any terminal, whatever the names hold', () => {
    const activity = { instance: 'a\nb'.repeat(30), operation: 'Ops.x', task: '\x1b[2J'.repeat(50), seconds: 75 };
    const progress = { done: 500, total: 1000, seconds: 4000, running: Array.from({ length: 30 }, () => activity) };
    for (const columns of [12, 25, 40, 73, 120]) {
      const lines = renderProgress(progress, { columns, rows: 10 }, PLAIN);
      expect(lines.length).toBeLessThan(10);
      expect(lines.at(-1)).toMatch(/and \d+/);
      expect(lines.filter((line) => line.length >= columns || /\p{Cc}/u.test(line))).toEqual([]);
    }
    expect([0.04, 59.96, 75, 4000].map(renderDuration)).toEqual(['0.0s', '1m00s', '1m15s', '1h06m']);
  });
});

describe('update', () => {
  it('says on stderr what it destroys, and why, where it cannot ask', async () => {
    const project = scratchProject();
    project.nodes('db: { type: Recorded, instance_count: 2 }', 'old: { type: Recorded }');
    expect((await project.exits(0, 'update service.yaml')).stderr).toBe('');
    project.nodes('db: { type: Recorded, instance_count: 2, properties: { zone: b } }');
    expect((await project.exits(0, 'update --force')).stderr.split('\n')).toEqual([
      'This plan destroys instances:',
      '  old_0 will be deleted: it is no longer in the template',
      '  db_0, db_1 will be replaced: zone changed',
      '',
    ]);
  });

  it('asks only on a terminal, and only when the plan destroys something', async () => {
    const project = scratchProject();
    project.nodes('db: { type: Recorded }');
    const creating = onTerminal(project, 'update service.yaml');
    expect(await creating.status).toBe(0);
    expect(creating.screen()).not.toContain('continue?');
    expect(project.journal()).toEqual(['create:db_0']);

    for (const keys of ['n\n', '\n', CTRL_C]) {
      const declined = onTerminal(project, 'update --replace db');
      await declined.shows(/db_0 \(Recorded\) will be replaced[^]*continue\? \(y\/N\): $/);
      declined.type(keys);
      expect(await declined.status).toBe(1);
      expect(declined.screen()).toMatch(/\(y\/N\): (n|\^C|)\nerror: Cancelled/);
    }
    expect(project.journal()).toEqual([]);

    const accepted = onTerminal(project, 'update --replace db');
    await accepted.shows(/continue\?/);
    accepted.type('y\n');
    await accepted.shows(/Done: 1 replaced/);
    expect(await accepted.status).toBe(0);
    expect(await onTerminal(project, 'update --replace db --force').status).toBe(0);
    expect(await project.ok('update --replace db', { stdin: 'n\n' })).not.toContain('continue?');
    expect(project.journal().filter((step) => step === 'delete:db_0')).toHaveLength(3);
  });
});
