// Plants random secrets, and looks for them in all that the commands give back and store.
import { inspect } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { history } from '../../src/commands/history.js';
import { info } from '../../src/commands/info.js';
import { logs } from '../../src/commands/logs.js';
import { showInstance } from '../../src/commands/state-show.js';
import { escapeNonAscii } from '../../src/values/json.js';
import { fromPlain, type Plain } from '../../src/values/plain.js';
import { string } from '../../src/values/value.js';
import { withRig } from '../planner/rig.js';
import { SECRETS, TELLTALE, type Planted } from './planted.js';

const TEMPLATE = `
tosca_definitions_version: tosca_simple_yaml_1_3
node_types:
  Client:
    derived_from: tosca.nodes.Root
    properties: { key: { type: string } }
    attributes: { parsed: { type: map }, echo: { type: string } }
    interfaces: { Standard: { operations: { create: { implementation: op.yaml, inputs: { key: { get_property: [SELF, key] } } } } } }
topology_template:
  inputs: { key: { type: string, metadata: { sensitive: true } } }
  node_templates:
    client:
      type: Client
      properties: { key: { get_input: key } }
      artifacts: { page: { type: tosca.artifacts.File, file: op.yaml, deploy_path: { concat: [/srv/, get_input: key] } } }
`;

/** Imitates the ways in which callbacks print. test/e2e/secret-leaks.test.ts has the real ones. */
function printed({ text, parsed }: Planted): string {
  const json = JSON.stringify({ msg: parsed }, null, 4);
  const styles = ['PLAIN', 'QUOTE_SINGLE', 'QUOTE_DOUBLE', 'BLOCK_LITERAL', 'BLOCK_FOLDED'] as const;
  return [
    text,
    json,
    escapeNonAscii(json),
    JSON.stringify(json),
    JSON.stringify(text.split(/\r?\n/)),
    text.replace(/.{70}/gu, '$&\n'),
    ...styles.map((defaultStringType) => stringify({ msg: parsed }, { defaultStringType, lineWidth: 40 })),
  ].join('\n');
}

const secret = fc.oneof(
  { arbitrary: SECRETS.long, weight: 1 },
  ...[SECRETS.text, SECRETS.json, SECRETS.yaml].map((arbitrary) => ({ arbitrary, weight: 8 })),
);

const lookForLeaks = (first: Planted, second: Planted, passphrase?: string) =>
  withRig(async (rig) => {
    const shown: unknown[] = [];
    const show = (result: unknown): void => void shown.push(result);
    const options = { env: {}, passphrase, onEvent: show, backends: { openStore: () => rig.openStore() } };
    const apply = (planted: Planted, ending: 'succeeds' | 'fails' | 'throws') => {
      const said = printed(planted);
      rig.run = async ({ operation, onTask }) => {
        onTask?.(planted.text);
        if (ending === 'throws') throw Object.assign(new TypeError(said), { input: planted.text });
        const parsed = fromPlain({ value: planted.parsed as Plain });
        const outputs =
          operation === 'Standard.create'
            ? ([
                ['parsed', parsed],
                ['echo', string(said)],
              ] as const)
            : [];
        const failure =
          ending === 'fails' ? ({ kind: 'failed', task: planted.text, message: said } as const) : undefined;
        return { stdout: said, stderr: said, knownHosts: '', outputs, failure };
      };
      return rig.update({ passphrase, onEvent: show, inputs: { key: planted.text } }).then(show, show);
    };

    rig.write('service.yaml', TEMPLATE);
    for (const ending of ['throws', 'fails', 'succeeds'] as const) await apply(first, ending);
    show(await rig.plan({ passphrase, inputs: { key: second.text } }));
    await apply(second, 'succeeds');
    const runs = await history(options);
    expect(runs.map(({ outcome }) => outcome)).toEqual(expect.arrayContaining(['failed', 'succeeded']));
    show([runs, await info(options), await showInstance({ ...options, name: 'client' }), await logs(options)]);

    const everything = inspect(shown, { depth: null, maxStringLength: null, maxArrayLength: null });
    expect(shown.filter((it) => it instanceof Error && it.name === 'TypeError')).toHaveLength(1);
    expect(new RegExp(`.{0,60}${TELLTALE.source}.{0,60}`).exec(everything)?.[0]).toBeUndefined();
    // Without a passphrase the records hold secrets, but the history never does.
    const stored = [...rig.store.documents, ...rig.store.blobs].filter(
      ([key]) => passphrase ?? /^(log-|runs\/)/.test(key),
    );
    expect(stored.filter(([, content]) => TELLTALE.test(Buffer.from(content).toString())).map(([key]) => key)).toEqual(
      [],
    );
  });

const seed = Number(process.env.PROPERTY_SEED ?? 1);

test('no secret is shown or logged', () =>
  fc.assert(fc.asyncProperty(secret, secret, lookForLeaks), {
    seed,
    numRuns: Number(process.env.PROPERTY_RUNS ?? 40),
    endOnFailure: true,
  }));

test('no secret is stored in the clear under a passphrase', () =>
  fc.assert(
    fc.asyncProperty(SECRETS.json, SECRETS.yaml, (first, second) => lookForLeaks(first, second, 'correct horse')),
    { seed, numRuns: 2, endOnFailure: true },
  ));
