import { execFileSync } from 'node:child_process';
import { relative } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { Host, RunResult } from '../../src/executor/runner.js';
import { skipWithoutSshd, sparePort } from '../support/sshd.js';
import { entriesOf, isAlive, MODES, newBench, outputsOf, setStats, until, type Bench } from './harness.js';
import { hostOf, useSshd } from './hosts.js';
import { spawnOrchestrator } from './spawn-orchestrator.js';

/** The ssh master whose socket is in the folder that ssh was told to use. */
const masters = (folder: string): string[] =>
  execFileSync('ps', ['-A', '-o', 'args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.startsWith(`ssh: ${folder}`));

describe.skipIf(skipWithoutSshd)('over SSH', () => {
  const sshd = useSshd();

  it.each(MODES)("the %s runner uses OPERA_SSH_* and the host's variables", async (mode) => {
    const { address, port, user, identityFile } = sshd();
    const bench = newBench(mode, { OPERA_SSH_USER: user, OPERA_SSH_IDENTITY_FILE: relative('.', identityFile) });
    const variables = entriesOf({
      ...sshd().variables,
      ansible_user: undefined,
      ansible_ssh_private_key_file: undefined,
      ansible_note: '{{ 7*7 }}',
    });
    const tasks = [
      { copy: { dest: bench.path('file'), content: '{{ ansible_note }}' } },
      { shell: 'echo $SSH_CONNECTION', register: 'session' },
      setStats({ session: '{{ session.stdout }}' }),
    ];
    const result = await bench.play(tasks, { host: { address, variables, knownHosts: '' } });
    expect(outputsOf(result).session).toMatch(new RegExp(` ${port}$`));
    expect([bench.read('file'), bench.warnings]).toEqual(['{{ 7*7 }}', []]);
    expect(result.knownHosts).toMatch(new RegExp(`^\\[127.0.0.1\\]:${port} ssh-ed25519 \\S+\n$`));
  });

  it('keeps what a script reported before it timed out', async () => {
    const script = 'echo begun; echo id=vm-17 >>"$OPERA_OUTPUTS"; printf half=li >>"$OPERA_OUTPUTS"; sleep 60';
    const result = await newBench('warm').run('bash', script, { host: hostOf(sshd(), ''), timeoutSeconds: 5 });
    expect(result).toMatchObject({
      failure: { kind: 'timeout' },
      outputs: [['id', { text: 'vm-17' }]],
      stdout: 'begun\n',
    });
  });

  describe.each([
    ['a playbook', (bench: Bench, host: Host) => bench.play([{ name: 'touch', raw: 'true' }], { host })],
    ['a script', (bench: Bench, host: Host) => bench.run('bash', 'true', { host })],
  ])('%s', (_, visit) => {
    const keysAfter = (result: RunResult): string => (outputsOf(result), result.knownHosts);

    it('reports a closed port and a refused login as unreachable', async () => {
      const bench = newBench('warm');
      const closed = await visit(bench, hostOf(sshd(), '', { ansible_port: await sparePort() }));
      expect(closed.failure).toMatchObject({
        kind: 'unreachable',
        message: expect.stringMatching(/unreachable.*refused/s),
      });
      const refused = await visit(bench, hostOf(sshd(), '', { ansible_user: 'no-such-user' }));
      expect(refused.failure).toMatchObject({ kind: 'unreachable', hint: expect.stringContaining('OPERA_SSH_USER') });
      expect(refused.knownHosts).toContain('ssh-ed25519');
    });

    it('reuses a connection only under the keys that it was checked against', async () => {
      const bench = newBench('warm');
      const before = sshd().logins();
      const oldKeys = keysAfter(await visit(bench, hostOf(sshd())));
      expect(keysAfter(await visit(bench, hostOf(sshd(), oldKeys)))).toBe(oldKeys);
      expect(sshd().logins() - before).toBe(1);

      // A replaced node comes with no keys, and the old machine's connection is still open.
      await sshd().changeHostKey();
      const newKeys = keysAfter(await visit(bench, hostOf(sshd())));
      expect([newKeys === oldKeys, sshd().logins()]).toEqual([false, 1]);

      const options = { ansible_ssh_common_args: '-o StrictHostKeyChecking=no' };
      for (const host of [hostOf(sshd(), oldKeys), hostOf(sshd(), oldKeys, options)]) {
        expect(await visit(bench, host)).toMatchObject({
          failure: { kind: 'unreachable', message: expect.stringMatching(/host key of 127.0.0.1 has changed.*SHA256/) },
          knownHosts: oldKeys,
        });
      }
      const unchecked = newBench('warm', { OPERA_SSH_HOST_KEY_CHECKING: 'false' });
      expect(keysAfter(await visit(unchecked, hostOf(sshd(), oldKeys)))).toBe(oldKeys);
    });

    it('refuses an address that would read as an option', async () => {
      const { failure } = await visit(newBench('plain'), { ...hostOf(sshd()), address: '-V' });
      expect(failure?.message).toBe("'-V' is not a host name or an IP address.");
    });
  });

  /** The folder that holds a host's keys and its master's socket. */
  const SOCKETS = '{{ lookup("env", "ANSIBLE_SSH_CONTROL_PATH_DIR") }}';

  it('no master outlives the runner', async () => {
    const bench = newBench('warm');
    const { folder } = outputsOf(
      await bench.play([{ raw: 'true' }, setStats({ folder: SOCKETS })], { host: hostOf(sshd()) }),
    );
    expect(masters(String(folder))).toHaveLength(1);
    await bench.runner.close();
    await until(() => masters(String(folder)).length === 0);
  });

  it('SIGKILL ends the master and the task on the host', async ({ skip }) => {
    skip(!sshd().hasTerminals, 'it is the hang-up of its terminal that ends the task');
    const bench = newBench('warm');
    const shell = `echo ${SOCKETS} >${bench.path('folder')}; echo $$ >${bench.path('pids')}; exec sleep 600`;
    const orchestrator = await spawnOrchestrator(bench, [{ shell }], hostOf(sshd()));
    const pids = await bench.pids('pids');
    const folder = bench.read('folder').trim();
    expect(masters(folder)).toHaveLength(1);
    orchestrator.signalGroup('SIGKILL');
    await until(() => !pids.some(isAlive) && masters(folder).length === 0 && bench.leftovers().length === 0);
  });
});
