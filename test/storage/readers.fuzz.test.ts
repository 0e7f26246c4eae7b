import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { OperaError } from '../../src/diagnostics/diagnostic.js';
import { withState } from '../../src/engine/open-state.js';
import type { StateOptions } from '../../src/engine/options.js';
import { StateReader } from '../../src/storage/reader.js';
import type { Documents } from '../../src/storage/store.js';
import { recordsFromFiles } from '../../src/storage/xopera/read-state.js';
import { projectWithState } from './stored.js';

const SETTINGS = { seed: 20_240_611, numRuns: Number(process.env.FUZZ_RUNS ?? 500) };

/** `data` with one member, at any depth, replaced or removed. */
function withMember(data: unknown, choice: number, value: unknown): unknown {
  const members: [holder: Record<string, unknown>, key: string][] = [];
  const collect = (holder: unknown): void => {
    if (typeof holder !== 'object' || holder === null) return;
    for (const [key, member] of Object.entries(holder)) {
      members.push([holder as Record<string, unknown>, key]);
      collect(member);
    }
  };
  const top = { data };
  collect(top);
  const [holder, key] = members[choice % members.length]!;
  holder[key] = value;
  return top.data;
}

/** The documents with one of them removed, cut, overwritten, swapped for another or changed within its JSON. */
function damaged(documents: Documents): fc.Arbitrary<Documents> {
  const choice = fc.noBias(fc.nat(1_000_000));
  const edit: fc.Arbitrary<(text: string) => string | undefined> = fc.oneof(
    fc.constant(() => undefined),
    fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom(...documents.values())).map((text) => () => text),
    fc.tuple(choice, fc.string({ maxLength: 2 })).map(
      ([at, put]) =>
        (text: string) =>
          text.slice(0, at % text.length) + put + text.slice((at % text.length) + 1),
    ),
    {
      weight: 6,
      arbitrary: fc.tuple(choice, fc.option(fc.jsonValue({ maxDepth: 1 }), { nil: undefined })).map(
        ([at, value]) =>
          (text: string) =>
            /^[[{]/.test(text) ? JSON.stringify(withMember(JSON.parse(text), at, value)) : '',
      ),
    },
  );
  return fc.tuple(fc.noBias(fc.constantFrom(...documents.keys())), edit).map(([key, change]) => {
    const copy = new Map(documents);
    const text = change(documents.get(key)!);
    if (text === undefined) copy.delete(key);
    else copy.set(key, text);
    return copy;
  });
}

function expectResultOrRefusal(documents: Documents, read: (documents: Documents) => unknown): void {
  const outcomes = new Set<string>();
  const property = fc.property(damaged(documents), (changed) => {
    try {
      read(changed);
      outcomes.add('result');
    } catch (thrown) {
      if (!(thrown instanceof OperaError)) throw thrown;
      outcomes.add('refusal');
    }
  });
  fc.assert(property, SETTINGS);
  expect(outcomes).toEqual(new Set(['result', 'refusal']));
}

const optionsFor = (fixture: string): StateOptions => ({
  instancePath: projectWithState(fixture).path('.opera'),
  env: {},
});

describe('damaged documents give a result or an OperaError', () => {
  it('in format 1', () =>
    withState(optionsFor('format-1'), ({ reader: { store, documents } }) =>
      expectResultOrRefusal(documents, (changed) => {
        const reader = new StateReader(store, changed, undefined);
        return [reader.version, reader.records, reader.runs()];
      }),
    ));

  it("in xOpera's format", () =>
    withState(optionsFor('xopera'), ({ reader: { documents }, takenOver }) =>
      expectResultOrRefusal(documents, (changed) => recordsFromFiles(changed, takenOver!.topology, '.opera')),
    ));
});
