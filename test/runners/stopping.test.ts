import { existsSync, writeFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { hang, isAlive, MODES, newBench, outputsOf, setStats, until } from './harness.js';
import { spawnOrchestrator } from './spawn-orchestrator.js';

describe.each(MODES)('with the %s runner', (mode) => {
  it('an abort ends every process and starts no further task', async () => {
    const bench = newBench(mode);
    const stopper = new AbortController();
    const tasks = [
      setStats({ id: 7 }),
      { shell: 'echo $$ >$SCRATCH/async-pid; exec sleep 600', async: 600, poll: 0 },
      { block: [{ name: 'hang', shell: hang(bench.scratch) }], always: [{ shell: 'touch $SCRATCH/after' }] },
    ];
    const running = bench.play(tasks, { signal: stopper.signal });
    const pids = [...(await bench.pids('pids')), ...(await bench.pids('async-pid'))];
    stopper.abort();
    expect(await running).toMatchObject({
      failure: { kind: 'stopped', task: 'hang' },
      outputs: [['id', { text: '7' }]],
    });
    expect(pids.filter(isAlive)).toEqual([]);
    expect(existsSync(bench.path('after'))).toBe(false);
    expect(outputsOf(await bench.play([setStats({ ok: true })]))).toEqual({ ok: true });
  });

  it('a timeout ends the playbook', async () => {
    const bench = newBench(mode);
    const { failure } = await bench.play([{ pause: { seconds: 600 } }], { timeoutSeconds: 1 });
    expect(failure).toMatchObject({ kind: 'timeout', message: expect.stringContaining('timed out after 1 s') });
    await bench.runner.close();
    expect(bench.leftovers()).toEqual([]);
  });

  it('SIGKILL to our whole group leaves no process and no folder', async () => {
    const bench = newBench(mode);
    const orchestrator = await spawnOrchestrator(bench, [{ shell: hang(bench.scratch) }]);
    const pids = await bench.pids('pids');
    orchestrator.signalGroup('SIGKILL');
    await until(() => !bench.leftovers().some((name) => name.startsWith('opera-')));
    expect([pids.filter(isAlive), bench.leftovers()]).toEqual([[], []]);
  });

  it('Ctrl-C does not reach a playbook, and the daemons that it starts outlive us', async () => {
    const bench = newBench(mode);
    const daemon = (name: string): string => `sh -c 'echo $$ >$SCRATCH/${name}; exec sleep 600'`;
    const orchestrator = await spawnOrchestrator(bench, [
      { shell: daemon('async-pid'), async: 600, poll: 0 },
      { shell: `nohup ${daemon('nohup-pid')} >/dev/null 2>&1 &\nuntil [ -e $SCRATCH/go ]; do sleep 0.1; done` },
    ]);
    const pids = [...(await bench.pids('async-pid')), ...(await bench.pids('nohup-pid'))];
    onTestFinished(() => pids.filter(isAlive).forEach((pid) => process.kill(pid, 'SIGKILL')));
    orchestrator.signalGroup('SIGINT');
    writeFileSync(bench.path('go'), '');
    expect(await orchestrator.stdout).toBe('interrupted\nsucceeded');
    expect(pids.filter(isAlive)).toEqual(pids);
  });
});

describe('a local script', () => {
  it('is asked to end, then made to, when the runner closes', async () => {
    const bench = newBench('plain');
    const running = bench.run('bash', `trap 'echo polite; exit' TERM; ${hang(bench.scratch)}`);
    const pids = (await bench.pids('pids')).filter((pid) => pid !== process.pid);
    await bench.runner.close();
    expect(await running).toMatchObject({ failure: { kind: 'stopped' }, stdout: 'polite\n' });
    expect([pids.filter(isAlive), bench.leftovers()]).toEqual([[], []]);
    expect((await bench.run('bash', 'true')).failure?.kind).toBe('stopped');
  });

  it('is ended when it prints too much', async () => {
    const { failure, stdout } = await newBench('plain').run('bash', 'yes');
    expect([failure?.kind, stdout.length]).toEqual(['too-much-output', 65536]);
  });
});
