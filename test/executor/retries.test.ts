import { expect, test } from 'vitest';
import type { OperaEvent } from '../../src/engine/options.js';
import type { Rig } from '../planner/rig.js';
import { needs } from '../planner/template.js';
import { refusalOf, rigWith } from './support.js';

const retries = (count: unknown, delay: unknown = '0s') =>
  `metadata: { opera.retries: ${count}, opera.retry_delay: ${delay} }`;

function failTimes(rig: Rig, name: string, times: number) {
  const tries = { count: 0 };
  rig.behave = ({ operation }) => {
    if (operation === name && ++tries.count <= times) throw new Error('flaky');
  };
  return tries;
}

test('an operation is tried again until it succeeds, and each try is announced and logged', async () => {
  const rig = rigWith(`a: Plain, ${retries(3)}`);
  failTimes(rig, 'create', 2);
  const events: OperaEvent[] = [];
  await rig.deploy({ onEvent: (event) => events.push(event) });
  expect(events.filter(({ type }) => type === 'operation-retrying')).toMatchObject([
    { instance: 'a_0', nextTry: 2, tries: 4, cause: expect.stringContaining('flaky') },
    { nextTry: 3 },
  ]);
  expect([...rig.store.blobs.keys()].filter((name) => name.startsWith('log-'))).toHaveLength(3);
  expect(rig.attribute('a_0', 'state')).toBe('started');
});

test("a relationship has its source's tries, and no more", async () => {
  const rig = rigWith(`a: Plain, ${retries(2)}, ${needs('b', 'Bound')}`, 'b: Plain');
  const tries = failTimes(rig, 'add_target', 9);
  expect(await refusalOf(rig.deploy())).toMatchObject([{ message: expect.stringContaining('flaky (try 3 of 3)') }]);
  expect(tries.count).toBe(3);
});

test('an interrupt ends the wait, and the failure is reported', async () => {
  const rig = rigWith(`a: Plain, ${retries(1, '1h')}`);
  const tries = failTimes(rig, 'create', 9);
  const interrupt = new AbortController();
  const onEvent = ({ type }: OperaEvent) => type === 'operation-retrying' && setTimeout(() => interrupt.abort());
  const found = await refusalOf(rig.deploy({ signal: interrupt.signal, onEvent }));
  expect([found.map(({ code }) => code), tries.count]).toEqual([['operation-failed', 'interrupted'], 1]);
});

test.each([retries(-1), retries('many'), retries(1.5), retries('[1]'), retries(1, 'soon'), retries(1, '900h')])(
  '%s gets a located error',
  async (metadata) => {
    expect(await refusalOf(rigWith(`a: Plain, ${metadata}`).plan())).toMatchObject([
      { code: 'bad-metadata', location: { line: expect.any(Number) } },
    ]);
  },
);
