import { existsSync, mkdirSync, statSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import type { Host } from '../../src/executor/runner.js';
import { parseJson } from '../../src/values/json.js';
import { skipWithoutSshd } from '../support/sshd.js';
import { entriesOf, hang, isAlive, LOCALHOST, newBench, outputsOf, until } from './harness.js';
import { hostOf, useSshd } from './hosts.js';

function behavesOn(host: () => Host): void {
  it('gets inputs as variables and its dependencies beside it, and reports outputs', async () => {
    const bench = newBench('plain', { OPERA_PASSPHRASE: 'hidden' });
    const text = `a 'b' "c" $(touch x) \`d\` \\ é\n\n`;
    const script = `
      printf %s "$text" >"$out"; echo shown; echo also >&2
      { echo "all=$data $my_port \${none-unset} \${OPERA_PASSPHRASE-unset}"; echo twice=1; echo twice=a=b
        echo "tool=$(lib/tool)"; echo "folder=$PWD"; } >>"$OPERA_OUTPUTS"`;
    const result = await bench.run('bash', script, {
      host: host(),
      files: { 'lib/tool': '#!/bin/sh\necho ran' },
      inputs: [
        ...entriesOf({ text, out: bench.path('out'), 'my-port': 80, none: null }),
        ['data', parseJson('{"a": [1.0, 9007199254740993]}')],
      ],
    });
    const { folder, ...outputs } = outputsOf(result);
    expect(outputs).toEqual({ all: '{"a": [1.0, 9007199254740993]} 80 unset unset', twice: 'a=b', tool: 'ran' });
    expect([bench.read('out'), result.stdout, existsSync(String(folder))]).toEqual([text, 'shown\n', false]);
    expect(result.stderr).toMatch(/also\n$/);
  });

  it('fails with the status and last words of a Python script, keeping its outputs', async () => {
    const script = `import os, sys, beside
open(os.environ["OPERA_OUTPUTS"], "a").write("id=" + beside.ID + "\\n")
print("no luck", file=sys.stderr); sys.exit(255)`;
    const result = await newBench('plain').run('python', script, { host: host(), files: { 'beside.py': 'ID = "7"' } });
    expect(result.failure).toMatchObject({ kind: 'failed', message: 'main exited with status 255: no luck' });
    expect(result.outputs).toEqual(entriesOf({ id: '7' }));
  });

  it('refuses an output that is not name=value', async () => {
    const { failure } = await newBench('plain').run('bash', 'printf "a=1\\n2\\n" >$OPERA_OUTPUTS', { host: host() });
    expect(failure?.message).toMatch(/^Line 2 .* not name=value/);
  });

  it('leaves running a daemon that keeps its output open', async () => {
    const bench = newBench('plain');
    const result = await bench.run('bash', 'nohup sleep 600 & echo pid=$! >$OPERA_OUTPUTS', { host: host() });
    const pid = Number(outputsOf(result).pid);
    onTestFinished(() => void process.kill(pid, 'SIGKILL'));
    await bench.runner.close();
    expect(isAlive(pid)).toBe(true);
  });

  it('ends with its children on an abort', async () => {
    const bench = newBench('plain');
    const stopper = new AbortController();
    const script = `echo $PWD >${bench.path('folder')}; ${hang(bench.scratch)}`;
    const running = bench.run('bash', script, { host: host(), signal: stopper.signal });
    const pids = (await bench.pids('pids')).filter((pid) => pid !== process.pid);
    stopper.abort();
    expect((await running).failure?.kind).toBe('stopped');
    await until(() => !pids.some(isAlive) && !existsSync(bench.read('folder').trim()));
  });

  it('copies files and folders', async () => {
    const bench = newBench('plain');
    mkdirSync(bench.path('existing'));
    const copies = [
      { from: '-tool', to: bench.path("new/it's $here") },
      { from: '-tool', to: bench.path('existing') },
      { from: 'tree', to: bench.path('tree') },
      { from: 'tree', to: bench.path('tree') },
    ];
    const files = { '-tool': '#!/bin/sh', 'tree/sub/.leaf': 'leaf' };
    expect(outputsOf(await bench.run('bash', '', { host: host(), files, work: { kind: 'copy', copies } }))).toEqual({});
    const copied = ["new/it's $here", 'existing/-tool', 'tree/sub/.leaf'].map((name) => bench.read(name));
    expect(copied).toEqual(['#!/bin/sh', '#!/bin/sh', 'leaf']);
    expect([statSync(bench.path('existing/-tool')).mode & 0o100, existsSync(bench.path('tree/tree'))]).toEqual([
      0o100,
      false,
    ]);
  });
}

describe('a script on localhost', () => {
  behavesOn(() => LOCALHOST);

  it.each([
    ['bash', 'exit 1', 'if'],
    ['python', 'raise SystemExit(1)', 'def'],
  ] as const)('has its %s syntax checked without being run', async (language, good, bad) => {
    const bench = newBench('plain');
    const work = { kind: 'check', language, primary: 'main' } as const;
    expect((await bench.run(language, good, { work })).failure).toBeUndefined();
    expect((await bench.run(language, bad, { work })).failure?.kind).toBe('syntax');
  });

  it.each([
    [/outside the working folder/, { files: { '../escape': '' } }],
    [/NUL/, { inputs: entriesOf({ a: '\0' }) }],
    [/both be the variable a_b/, { inputs: entriesOf({ 'a-b': 1, a_b: 2 }) }],
    [/environment is too large/, { inputs: entriesOf({ a: 'x'.repeat(4_000_000) }) }],
  ])('fails with %s', async (message, extras) => {
    expect((await newBench('plain').run('bash', 'true', extras)).failure?.message).toMatch(message);
  });
});

describe.skipIf(skipWithoutSshd)('a script over SSH', () => {
  const sshd = useSshd();
  behavesOn(() => hostOf(sshd()));
});
