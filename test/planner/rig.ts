// The real commands, with a fake runner and a store in memory, so that thousands of runs take seconds.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { deploy, type DeployOptions } from '../../src/commands/deploy.js';
import { importNode, type ImportOptions } from '../../src/commands/import.js';
import { outputs } from '../../src/commands/outputs.js';
import { plan, type PlanOptions } from '../../src/commands/plan.js';
import { refresh } from '../../src/commands/refresh.js';
import { runWorkflow } from '../../src/commands/run.js';
import { acceptInstances } from '../../src/commands/state-accept.js';
import { undeploy, type UndeployOptions } from '../../src/commands/undeploy.js';
import { update, type UpdateOptions } from '../../src/commands/update.js';
import type { RunRequest, RunResult } from '../../src/executor/runner.js';
import type { StateStore } from '../../src/storage/store.js';
import { fromPlain, toPlain, type Plain } from '../../src/values/plain.js';
import { map, type MapValue } from '../../src/values/value.js';
import type { PlanReport } from '../../src/index.js';
import { MemoryStore } from './memory-store.js';

export type Data = Record<string, Plain>;

export interface Performed {
  instance: string;
  /** Without its interface. */
  operation: string;
  inputs: Data;
  playbook: string;
  address: string;
}

export class Rig {
  readonly folder = mkdtempSync(join(tmpdir(), 'opera-rig-'));
  readonly template = join(this.folder, 'service.yaml');
  readonly store = new MemoryStore();
  readonly warnings: string[] = [];
  readonly env: NodeJS.ProcessEnv = {};
  performed: Performed[] = [];
  /** What an operation reports. It may throw, to fail. */
  behave: (operation: Performed) => Data | void | Promise<Data | void> = ({ inputs }) => inputs.stats as Data;
  /** The SSH key of the machine at an address. */
  keyAt: (address: string) => string = () => '';
  onPlan: (plan: PlanReport) => void = () => {};
  openStore = (): Promise<StateStore> => Promise.resolve(this.store);

  constructor() {
    this.write('op.yaml', 'first');
  }

  write(name: string, text: string) {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), text);
  }

  async run({ instance, operation, inputs, files, host, work }: RunRequest): Promise<RunResult> {
    if (work.kind === 'check') return { stdout: '', stderr: '', outputs: [], knownHosts: host.knownHosts };
    const performed = {
      instance,
      operation: operation.split('.').at(-1)!,
      inputs: toPlain(map(inputs)) as Data,
      playbook: Buffer.from(files[0]?.content ?? []).toString(),
      address: host.address,
    };
    const key = this.keyAt(host.address);
    const result = { stdout: '', stderr: '', knownHosts: host.knownHosts || key };
    if (key && key !== result.knownHosts)
      return { ...result, outputs: [], failure: { kind: 'unreachable', message: 'another key', hostKeyChanged: true } };
    try {
      const stats = await this.behave(performed);
      this.performed.push(performed);
      return { ...result, outputs: (fromPlain(stats ?? {}) as MapValue).entries };
    } catch (thrown) {
      return { ...result, outputs: [], failure: { kind: 'failed', message: (thrown as Error).message } };
    }
  }

  /** The operations that succeeded since the last call, as `operation:instance`. */
  ran() {
    return this.performed
      .splice(0)
      .map(({ operation, instance }) => `${operation}:${instance}`)
      .join(' ');
  }

  /** Makes one operation fail until the returned function is called. */
  breakOn(step: string) {
    const { behave } = this;
    this.behave = (performed) => {
      if (`${performed.operation}:${performed.instance}` === step) throw new Error('told to fail');
      return behave(performed);
    };
    return () => (this.behave = behave);
  }

  file(id: string) {
    return this.store.documents.get(`instances/${id}`);
  }

  attribute(id: string, name: string) {
    return JSON.parse(this.file(id)!)[name]?.data;
  }

  get common() {
    return {
      env: this.env,
      backends: {
        openStore: () => this.openStore(),
        runner: { warmUp() {}, async require() {}, async close() {}, run: (request: RunRequest) => this.run(request) },
      },
      onEvent: (event: { type: string; diagnostic?: { message: string }; plan?: PlanReport }) => {
        if (event.plan) this.onPlan(event.plan);
        if (event.diagnostic) this.warnings.push(event.diagnostic.message);
      },
    };
  }

  deploy = (options: DeployOptions = {}) => deploy({ ...this.common, template: this.template, ...options });
  update = (options: UpdateOptions = {}) => update({ ...this.common, template: this.template, ...options });
  plan = (options: PlanOptions = {}) => plan({ ...this.common, template: this.template, ...options });
  undeploy = (options: UndeployOptions = {}) => undeploy({ ...this.common, ...options });
  workflow = (workflow: string) => runWorkflow({ ...this.common, workflow });
  accept = (names: string | string[], options = {}) =>
    acceptInstances({ ...this.common, template: this.template, names: [names].flat(), ...options });
  import = (node: string, options: Partial<ImportOptions> = {}) =>
    importNode({ ...this.common, template: this.template, node, ...options });
  refresh = () => refresh(this.common);
  outputs = async () => Object.fromEntries((await outputs(this.common)).map(({ name, value }) => [name, value]));

  /** The plan's changes as `action:id`, with `?` for conditional, less relationships that only follow their source. */
  async planned(options: PlanOptions = {}) {
    const { changes } = await this.plan(options);
    return changes
      .filter(({ incidental }) => !incidental)
      .map(({ action, conditional, id }) => `${action}${conditional ? '?' : ''}:${id}`)
      .join(' ');
  }

  remove() {
    rmSync(this.folder, { recursive: true, force: true });
  }
}

export async function withRig<Result>(use: (rig: Rig) => Promise<Result>) {
  const rig = new Rig();
  try {
    return await use(rig);
  } finally {
    rig.remove();
  }
}
