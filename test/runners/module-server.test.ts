import { execFileSync, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chmodSync, copyFileSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import type { Host, RunResult } from '../../src/executor/runner.js';
import { skipWithoutSshd } from '../support/sshd.js';
import { entriesOf, isAlive, LOCALHOST, newBench, outputsOf, setStats, until, type Bench } from './harness.js';
import { hostOf, MAY_SUDO, SUDO, useSshd } from './hosts.js';
import { spawnOrchestrator } from './spawn-orchestrator.js';

const IS_ROOT_ON_LINUX = process.platform === 'linux' && process.getuid?.() === 0;
const MAY_MOUNT = spawnSync('unshare', ['--mount', 'true']).status === 0;
const MAY_SU = IS_ROOT_ON_LINUX && existsSync('/usr/bin/python3');

/** From a module's shell: its parent is the module, then comes the fork that watches the module, then the server. */
const WATCHER = '$(ps -o ppid= -p $PPID)';
const FIND_SERVER = `pid=$(ps -o ppid= -p ${WATCHER}); ps -ww -o args= -p $pid | grep -q 'stdin.buffer' && echo $pid || echo 0`;

/** Tasks that output the process id of the server that ran them, or 0. */
const reportServer = (name = 'server', keywords: object = {}): object[] => [
  { shell: FIND_SERVER, register: 'found', ...keywords },
  setStats({ [name]: '{{ found.stdout }}' }),
];

const serverIn = (result: RunResult, name = 'server'): number => Number(outputsOf(result)[name]);

function su(bench: Bench, user: string): object {
  chmodSync(bench.scratch, 0o777);
  const vars = { ansible_python_interpreter: '/usr/bin/python3', ansible_remote_tmp: bench.path(user) };
  return { become: true, become_method: 'su', become_user: user, become_flags: '-s /bin/sh', vars };
}

const ps = (...selection: string[]): string[] =>
  execFileSync('ps', ['-ww', '-o', 'args=', ...selection], { encoding: 'utf8' }).split('\n');

function commonTests(hostFor: (knownHosts?: string) => Host): void {
  it('serves every operation of a run, is replaced if it dies, and ends with the run', async () => {
    const bench = newBench('warm');
    const first = await bench.play(reportServer(), { host: hostFor() });
    const again = (): Promise<RunResult> => bench.play(reportServer(), { host: hostFor(first.knownHosts) });
    expect(serverIn(first)).toBeGreaterThan(0);
    expect(serverIn(await again())).toBe(serverIn(first));
    process.kill(serverIn(first), 'SIGKILL');
    const second = serverIn(await again());
    expect([0, serverIn(first)]).not.toContain(second);
    await bench.runner.close();
    await until(() => !isAlive(second));
  });

  it('does not look like a service to a task that searches for one', async () => {
    const server = serverIn(await newBench('warm').play(reportServer(), { host: hostFor() }));
    expect(ps('-p', String(server))[0]).toMatch(/ -c (?!.*(server|module|opera))/);
  });

  it('does not repeat a module that was cut off', async () => {
    const bench = newBench('warm');
    const shell = `echo ran >>${bench.path('log')}; kill -9 ${WATCHER}`;
    const host = hostFor();
    const { failure } = await bench.play([...reportServer(), { shell, when: 'found.stdout != "0"' }], { host });
    expect(failure?.message).toMatch(/module server ended/);
    expect(bench.read('log')).toBe('ran\n');
  });

  it("leaves no variable on a command line, though its name is like one of Python's own", async () => {
    const secret = randomUUID();
    const tasks = ['OPENSSL_PASS', 'LD_API_KEY', 'PYTHON_REPO_PASSWORD'].map((name) => ({
      shell: `test -n "$${name}"`,
      environment: { [name]: secret },
    }));
    const result = await newBench('warm').play([...reportServer(), ...tasks], { host: hostFor() });
    expect(isAlive(serverIn(result))).toBe(true);
    expect(ps('-A').filter((line) => line.includes(secret))).toEqual([]);
  });

  it.runIf(IS_ROOT_ON_LINUX)('keeps no argument, variable, result or file of a task', async () => {
    const bench = newBench('warm');
    const tasks = [
      { command: 'echo {{ secret }}', environment: { TOKEN: '{{ secret }}' } },
      { copy: { dest: bench.path('copy'), content: '{{ secret }}' } },
      ...reportServer(),
    ];
    const result = await bench.play(tasks, { host: hostFor(), inputs: entriesOf({ secret: 'open-sesame' }) });
    expect(wordsInMemory(serverIn(result), ['AnsibleModule', 'open-sesame'])).toEqual(['AnsibleModule']);
  });
}

function wordsInMemory(pid: number, words: string[]): string[] {
  const script = `import sys
memory, text = open("/proc/${pid}/mem", "rb", 0), b""
for line in open("/proc/${pid}/maps"):
    if line.split()[1].startswith("rw"):
        start, end = (int(part, 16) for part in line.split()[0].split("-"))
        memory.seek(start)
        text += memory.read(end - start)
print(*(word for word in sys.argv[1:] if word.encode() in text))`;
  return execFileSync('python3', ['-c', script, ...words], { encoding: 'utf8' })
    .trim()
    .split(' ');
}

describe('the module server on this machine', () => {
  commonTests(() => LOCALHOST);

  it('is turned off by OPERA_MODULE_SERVER', async () => {
    const bench = newBench('warm', { OPERA_MODULE_SERVER: 'off' });
    expect([serverIn(await bench.play(reportServer())), bench.warnings]).toEqual([0, []]);
  });

  it('gives way to keep_remote_files', async () => {
    const bench = newBench('warm', { ANSIBLE_KEEP_REMOTE_FILES: 'true' });
    expect(serverIn(await bench.play(reportServer()))).toBe(0);
  });

  it("gives way to a project's own version of one of Ansible's module_utils", async () => {
    const bench = newBench('warm');
    await bench.play([{ ping: {} }]);
    const files = { 'module_utils/splitter.py': '' };
    expect(serverIn(await bench.play(reportServer(), { files }))).toBe(0);
  });

  it('ends a deaf module with its operation, and only that one', async () => {
    const bench = newBench('warm');
    const stopper = new AbortController();
    const deaf = `#!/usr/bin/python
import os, signal, time
from ansible.module_utils import basic
signal.signal(signal.SIGINT, signal.SIG_IGN)
print(os.getpid(), file=open("${bench.path('deaf')}", "w"), flush=True)
time.sleep(600)`;
    const waitFor = (name: string): string => `until [ -e ${bench.path(name)} ]; do sleep 0.1; done`;
    // The first operation starts a server, which the second is using when the first is stopped.
    const stopped = bench.play([{ ping: {} }, { raw: `touch $SCRATCH/idle; ${waitFor('busy')}` }, { deaf: {} }], {
      files: { 'library/deaf.py': deaf },
      signal: stopper.signal,
    });
    await until(() => existsSync(bench.path('idle')));
    const other = bench.play([{ shell: `touch $SCRATCH/busy; ${waitFor('go')}` }]);
    const pids = await bench.pids('deaf');
    stopper.abort();
    expect([(await stopped).failure?.kind, pids.filter(isAlive)]).toEqual(['stopped', []]);
    writeFileSync(bench.path('go'), '');
    expect((await other).failure).toBeUndefined();
  });

  describe.runIf(MAY_SU)('with become', () => {
    it("serves root in every operation, with that operation's folder and variables", async () => {
      const bench = newBench('warm', { ANSIBLE_BECOME_ALLOW_SAME_USER: 'true' });
      const check = { shell: 'test "$PWD/ $(pwd)/" = "${OPERA_JOB}work/ {{ playbook_dir }}/"', ...su(bench, 'root') };
      const visit = async (): Promise<number> =>
        serverIn(await bench.play([check, ...reportServer('server', su(bench, 'root'))]));
      const first = await visit();
      expect([first > 0, await visit()]).toEqual([true, first]);
    });

    it.runIf(MAY_MOUNT)('sees a group that an earlier task added its user to', async () => {
      const bench = newBench('warm', { ANSIBLE_BECOME_ALLOW_SAME_USER: 'true' });
      const [groups, seen] = [bench.path('group'), bench.path('seen')];
      copyFileSync('/etc/group', groups);
      // The copy stands for /etc/group only in this run's own mount namespace.
      const launcher = ['unshare', '--mount', 'sh', '-c', 'mount --bind "$0" /etc/group && exec "$@"', groups];
      const look = {
        shell: `echo $(id -G | grep -cw 54321) {{ found.stdout | int > 0 }} >>${seen}`,
        ...su(bench, 'root'),
      };
      const asRoot = [reportServer('server', su(bench, 'root'))[0]!, look];
      const tasks = [...asRoot, { shell: `echo added:x:54321:root >>${groups}` }, ...asRoot];
      await (
        await spawnOrchestrator(bench, tasks, LOCALHOST, launcher)
      ).stdout;
      expect(bench.read('seen')).toBe('0 True\n1 True\n');
    });

    it('leaves an unprivileged user no process that would stop a task from changing that user', async () => {
      const bench = newBench('warm');
      const result = await bench.play([
        ...reportServer('first', su(bench, 'nobody')),
        { shell: '! ps -o stat= -p {{ found.stdout }} | grep -v Z' },
        ...reportServer('last', su(bench, 'nobody')),
      ]);
      const servers = [serverIn(result, 'first'), serverIn(result, 'last')];
      expect(servers).not.toContain(0);
      expect(servers.filter(isAlive)).toEqual([]);
    });
  });
});

describe.skipIf(skipWithoutSshd)('the module server over SSH', () => {
  const sshd = useSshd();
  commonTests((knownHosts) => hostOf(sshd(), knownHosts));

  it('uses the open connection, and ends when that is reset', async () => {
    const logins = sshd().logins();
    const tasks = [...reportServer('before'), { meta: 'reset_connection' }, ...reportServer('after')];
    const result = await newBench('warm').play(tasks, { host: hostOf(sshd()) });
    expect(new Set([0, serverIn(result, 'before'), serverIn(result, 'after')]).size).toBe(3);
    expect([isAlive(serverIn(result, 'before')), sshd().logins() - logins]).toEqual([false, 2]);
  });

  /** A login shell's parent is the process of this suite's sshd that holds the connection. */
  const FIND_CONNECTION = { raw: 'echo $PPID', register: 'link' };

  /** Starts a server, and pauses the far end of its connection. Returns the host with its keys. */
  async function silenceConnection(bench: Bench, variables: object = {}): Promise<Host> {
    const tasks = [{ ping: {} }, FIND_CONNECTION, setStats({ link: '{{ link.stdout | trim }}' })];
    const result = await bench.play(tasks, { host: hostOf(sshd(), '', variables) });
    const link = Number(outputsOf(result).link);
    expect(ps('-p', String(link))[0]).toMatch(/^sshd/);
    process.kill(link, 'SIGSTOP');
    onTestFinished(() => void process.kill(link, 'SIGKILL'));
    return hostOf(sshd(), result.knownHosts, variables);
  }

  it('serves again after a reboot, whose command runs once', async () => {
    const bench = newBench('warm');
    const [boots, shutdown] = [bench.path('boots'), bench.path('shutdown')];
    writeFileSync(boots, 'first\n');
    const content = `#!/bin/sh\necho again >>${boots}; kill -9 {{ link.stdout | trim }}\n`;
    const tasks = [
      ...reportServer('before'),
      FIND_CONNECTION,
      { copy: { dest: shutdown, content, mode: '0755' } },
      { reboot: { reboot_command: shutdown, boot_time_command: `cat ${boots}` } },
      ...reportServer('after'),
    ];
    const result = await bench.play(tasks, { host: hostOf(sshd()) });
    expect(new Set([0, serverIn(result, 'before'), serverIn(result, 'after')]).size).toBe(3);
    expect(bench.read('boots')).toBe('first\nagain\n');
  });

  it('logs in again when an idle connection has gone silent', async () => {
    const bench = newBench('warm');
    const host = await silenceConnection(bench, { ansible_timeout: 3 });
    const tasks = [{ pause: { seconds: 5 } }, { raw: 'true' }, ...reportServer()];
    expect(serverIn(await bench.play(tasks, { host, timeoutSeconds: 60 }))).toBeGreaterThan(0);
  });

  it('leaves a script no connection that would have expired', async () => {
    const bench = newBench('warm');
    const host = await silenceConnection(bench);
    onTestFinished(() => void vi.useRealTimers());
    vi.setSystemTime(Date.now() + 61_000);
    expect((await bench.run('bash', 'echo reached', { host, timeoutSeconds: 60 })).stdout).toBe('reached\n');
  });

  it('carries files and temporary folders, so that tasks start no ssh', async () => {
    const bench = newBench('warm', { ANSIBLE_VERBOSITY: '3' });
    const copy = { name: 'copy', copy: { dest: bench.path('copy'), content: 'text' } };
    const fetch = { fetch: { src: bench.path('copy'), dest: bench.path('fetched'), flat: true } };
    const { stdout } = await bench.play([{ ping: {} }, copy, fetch], { host: hostOf(sshd()) });
    expect(stdout.split('TASK [copy]').map((text) => text.includes('SSH: EXEC'))).toEqual([true, false]);
    expect(bench.read('fetched')).toBe('text');
  });

  it.for([
    { method: 'su', isPossible: MAY_SU, keywords: (bench: Bench) => su(bench, 'root') },
    { method: 'sudo', isPossible: MAY_SUDO, keywords: () => SUDO },
  ])('under $method spares a background job, and ends a stopped task', async ({ isPossible, keywords }, { skip }) => {
    skip(!isPossible || !sshd().hasTerminals);
    const bench = newBench('warm', { ANSIBLE_BECOME_ALLOW_SAME_USER: 'true' });
    const stopper = new AbortController();
    const tasks = [
      ...reportServer('server', keywords(bench)),
      { shell: `sleep 600 >/dev/null 2>&1 & echo $! >${bench.path('job')}`, ...keywords(bench) },
      { shell: `echo $$ >${bench.path('task')}; exec sleep 600`, ...keywords(bench) },
    ];
    const running = bench.play(tasks, { host: hostOf(sshd()), signal: stopper.signal });
    const [job, task] = [await bench.pids('job'), await bench.pids('task')];
    onTestFinished(() => [...job, ...task].filter(isAlive).forEach((pid) => process.kill(pid, 'SIGKILL')));
    stopper.abort();
    expect((await running).outputs).toEqual([['server', expect.not.objectContaining({ text: '0' })]]);
    await until(() => !task.some(isAlive));
    expect(job.filter(isAlive)).toEqual(job);
  });

  it.for([
    { how: 'su', isPossible: MAY_SU, keywords: (bench: Bench) => su(bench, 'root') },
    { how: 'another HOME', isPossible: true, keywords: (bench: Bench) => ({ environment: { HOME: bench.scratch } }) },
  ])("with $how sees a change to the login user's .bashrc", async ({ isPossible, keywords }, { skip }) => {
    skip(!isPossible || !userInfo().shell?.endsWith('bash'));
    const bench = newBench('warm', { ANSIBLE_BECOME_ALLOW_SAME_USER: 'true' });
    const bashrc = join(sshd().home, '.bashrc');
    onTestFinished(() => rmSync(bashrc, { force: true }));
    const tasks = [
      ...reportServer('server', keywords(bench)),
      { copy: { dest: bashrc, content: 'export ADDED=yes' } },
      { shell: 'echo "added $ADDED"', register: 'echo', ...keywords(bench) },
      setStats({ said: '{{ echo.stdout }}' }),
    ];
    const result = await bench.play(tasks, { host: hostOf(sshd()) });
    expect([serverIn(result) > 0, outputsOf(result).said]).toEqual([true, 'added yes']);
  });

  it('gives way when ssh is told to use a terminal', async ({ skip }) => {
    skip(!sshd().hasTerminals);
    // Ansible 2.14's own search for Python hangs on a forced terminal.
    const python = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim();
    const host = hostOf(sshd(), '', { ansible_ssh_extra_args: '-tt', ansible_python_interpreter: python });
    expect(serverIn(await newBench('warm').play(reportServer(), { host }))).toBe(0);
  });
});
