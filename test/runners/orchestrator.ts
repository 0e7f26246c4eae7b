// Runs the playbook in its argument, as a process that a test can signal. Like opera, it outlasts a first SIGINT.
import { createRunner } from '../../src/runners/runner.js';

process.on('SIGINT', () => console.log('interrupted'));
const runner = createRunner({ env: process.env, onWarning: console.log });
const { failure } = await runner.run({
  instance: 'node_0',
  operation: 'Standard.create',
  work: { kind: 'run', language: 'ansible', primary: 'main' },
  files: [{ path: 'main', content: Buffer.from(process.argv[2]!), executable: false }],
  inputs: [],
  host: JSON.parse(process.argv[3]!),
  signal: new AbortController().signal,
  onTask: () => undefined,
});
await runner.close();
console.log(failure?.message ?? 'succeeded');
