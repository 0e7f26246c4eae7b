import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { findProgram, inheritedEnvironment } from '../../src/runners/process/environment.js';
import { describeRunner } from '../../src/runners/runner.js';
import { entriesOf, hang, isAlive, newBench, outputsOf, setStats, until } from './harness.js';

/** The process that started the playbook: the lookup's shell, then a worker, then the controller, then this. */
const PARENT = '{{ lookup("pipe", "echo $(ps -o ppid= -p $(ps -o ppid= -p $PPID))") }}';

function withPython(text: string): (scratch: string) => NodeJS.ProcessEnv {
  return (scratch) => {
    mkdirSync(join(scratch, 'site'));
    writeFileSync(join(scratch, 'site/sitecustomize.py'), text);
    return { PYTHONPATH: join(scratch, 'site'), PYTHONDONTWRITEBYTECODE: '1' };
  };
}

describe('the warm runner', () => {
  it('forks operations from one helper, several at once', async () => {
    const bench = newBench('warm');
    const names = ['a', 'b', 'c'];
    const meet = 'cd $SCRATCH; touch {{ name_ }}; until [ -e a -a -e b -a -e c ]; do sleep 0.1; done';
    const tasks = [{ shell: meet }, setStats({ name: '{{ name_ }}', parent: PARENT })];
    const results = await Promise.all(names.map((name_) => bench.play(tasks, { inputs: entriesOf({ name_ }) })));
    expect(results.map((result) => outputsOf(result).name)).toEqual(names);
    const parents = new Set(results.map((result) => Number(outputsOf(result).parent)));
    expect(parents.size).toBe(1);
    expect(parents).not.toContain(process.pid);
    await bench.runner.close();
    expect([...parents].filter(isAlive)).toEqual([]);
  });

  it('starts nothing until it is used, and can be closed while it warms', async () => {
    const stall =
      'import os, time\nopen(os.environ["SCRATCH"] + "/pid", "w").write(f"{os.getpid()}\\n")\ntime.sleep(600)';
    const bench = newBench('warm', withPython(stall));
    await bench.runner.require([{ language: 'ansible', remote: false }]);
    expect(bench.leftovers()).toEqual([]);
    bench.runner.warmUp();
    const pids = await bench.pids('pid');
    const waiting = bench.play([]);
    await bench.runner.close();
    expect((await waiting).failure?.kind).toBe('stopped');
    expect([pids.filter(isAlive), bench.leftovers(), bench.warnings]).toEqual([[], [], []]);
  });

  const wrapper = (scratch: string): NodeJS.ProcessEnv => {
    const real = findProgram('ansible-playbook', inheritedEnvironment(process.env));
    writeFileSync(join(scratch, 'ansible-playbook'), `#!/bin/sh\nexec '${real}' "$@"\n`, { mode: 0o755 });
    return { PATH: `${scratch}${delimiter}${process.env.PATH}` };
  };
  const inHelper = 'import os, sys\nif "OPERA_REPORT" not in os.environ:\n ';
  it.each([
    [
      /not been tested with ansible-core 2\.99/,
      withPython(`${inHelper} import ansible.release as r; r.__version__ = "2.99.0"`),
    ],
    [/self-check failed/, withPython(`${inHelper} os.register_at_fork(after_in_child=lambda: os._exit(3))`)],
    [/ROLES_PATH holds a relative path/, { ANSIBLE_ROLES_PATH: 'vendor' }],
    [/not Ansible's own Python script/, wrapper],
  ])('falls back to plain, and says once that %s', async (reason, env) => {
    const bench = newBench('warm', env);
    const results = await Promise.all([1, 2].map(() => bench.play([setStats({ parent: PARENT })])));
    expect(results.map((result) => Number(outputsOf(result).parent))).toEqual([process.pid, process.pid]);
    expect(bench.warnings.map((warning) => warning.message)).toEqual([expect.stringMatching(reason)]);
  });

  it('stops, and does not repeat, an operation whose helper died', async () => {
    const bench = newBench('warm');
    const helper = Number(outputsOf(await bench.play([setStats({ parent: PARENT })])).parent);
    const running = bench.play([{ shell: `echo ran >>$SCRATCH/log; ${hang(bench.scratch)}` }]);
    const pids = await bench.pids('pids');
    process.kill(helper, 'SIGKILL');
    expect((await running).failure?.message).toMatch(/warm helper ended/);
    expect([bench.read('log'), pids.filter(isAlive)]).toEqual(['ran\n', []]);
    expect(outputsOf(await bench.play([setStats({ ok: true })]))).toEqual({ ok: true });
    expect(bench.warnings).toHaveLength(1);
  });

  it('starts a new helper when an operation has installed a collection', async () => {
    const bench = newBench('warm', (scratch) => ({ ANSIBLE_COLLECTIONS_PATH: join(scratch, 'collections') }));
    const first = Number(outputsOf(await bench.play([setStats({ parent: PARENT })])).parent);
    const role = bench.path('collections/ansible_collections/acme/tools/roles/mark/tasks');
    mkdirSync(role, { recursive: true });
    writeFileSync(join(role, 'main.yml'), JSON.stringify([setStats({ parent: PARENT })]));
    const useRole = async (): Promise<number> =>
      Number(outputsOf(await bench.play([{ import_role: { name: 'acme.tools.mark' } }])).parent);
    expect(await useRole()).toBe(process.pid);
    expect([first, process.pid]).not.toContain(await useRole());
    await until(() => !isAlive(first));
    expect(bench.warnings).toEqual([]);
  });
});

describe('looking the machine over', () => {
  it('finds Ansible, its Python and the warm runner', async () => {
    const bench = newBench('warm');
    const found = await describeRunner(bench.env);
    expect(found).toMatchObject({ mode: 'warm', ansible: { version: expect.stringMatching(/^2\.\d+\./) } });
    expect(existsSync(found.python!.path)).toBe(true);
    expect([found.problems.filter((problem) => problem.severity === 'error'), bench.leftovers()]).toEqual([[], []]);
  });

  it('says what is missing', async () => {
    const bench = newBench('warm', (scratch) => ({ PATH: scratch }));
    const { mode, problems } = await describeRunner(bench.env);
    expect([mode, problems[0]?.message]).toEqual(['plain', expect.stringMatching(/^ansible-playbook .* not on PATH/)]);
    await expect(bench.runner.require([{ language: 'ansible', remote: true }])).rejects.toThrow(
      /ansible-playbook.*\nssh/,
    );
    await expect(bench.runner.require([])).resolves.toBeUndefined();
  });
});
