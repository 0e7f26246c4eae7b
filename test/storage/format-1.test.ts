import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { describe, expect, it } from 'vitest';
import { NO_CIPHER, unlock } from '../../src/storage/cipher.js';
import { KEYS } from '../../src/storage/documents.js';
import { Encoder, FORMAT, encodeHeader } from '../../src/storage/format/encoder.js';
import { decodeSavedPlan, encodeSavedPlan } from '../../src/storage/format/saved-plan.js';
import type { PlanEnvelopeV1 } from '../../src/storage/format/v1.js';
import { StateReader } from '../../src/storage/reader.js';
import type { Documents, StateStore } from '../../src/storage/store.js';
import { LocalStore } from '../../src/stores/local/store.js';
import { MemberUses, optionalMembers, type Holder } from './format-1-members.js';

const fixture = (name: string): string => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
const planText = (name: string): string => readFileSync(fixture(`format-1-plans/${name}.plan`), 'utf8');

const STATES = ['format-1-full', 'format-1-by-workflow'];

const TYPES = [
  [KEYS.header, 'HeaderV1'],
  [KEYS.record, 'RecordV1'],
  [KEYS.revision, 'RevisionV1'],
  [KEYS.run, 'RunV1'],
] as const;

interface Stored {
  readonly store: StateStore;
  readonly documents: Documents;
}

async function open(name: string): Promise<Stored> {
  const store = new LocalStore(fixture(name));
  const { documents, damage } = await store.read();
  expect(damage).toEqual([]);
  return { store, documents };
}

/** The state as plain JSON, by key, and where in that JSON each optional member is. */
function parseState({ documents }: Stored): { json: Map<string, unknown>; uses: MemberUses } {
  const stored = [...documents].filter(([key]) => key !== KEYS.rootFile);
  const json = new Map(stored.map(([key, text]) => [key, JSON.parse(text) as unknown]));
  const uses = new MemberUses((hash) => json.get(KEYS.shared + hash) as unknown[]);
  for (const [prefix, type] of TYPES) for (const [key, data] of json) if (key.startsWith(prefix)) uses.add(type, data);
  return { json, uses };
}

function readAll({ store, documents }: Stored) {
  const reader = new StateReader(store, documents, undefined);
  const revisions = new Map(reader.numbersUnder(KEYS.revision).map((number) => [number, reader.readRevision(number)]));
  return { header: reader.header!, records: reader.records, revisions, runs: reader.runs() };
}

describe('what release 0.1.0 stored', () => {
  it('has every optional member of format 1, and no member that v1.ts lacks', async () => {
    const uses = new MemberUses(() => []);
    const encrypted = await open('format-1-encrypted');
    uses.add('HeaderV1', JSON.parse(encrypted.documents.get(KEYS.header)!));
    for (const name of ['full', 'encrypted']) {
      const envelope = JSON.parse(planText(name)) as PlanEnvelopeV1;
      const cipher = envelope.encryption ? unlock(envelope.encryption, 'fixture', name) : NO_CIPHER;
      uses.add('PlanEnvelopeV1', envelope);
      uses.add('PlanBodyV1', JSON.parse(cipher.openText(envelope.body, 'saved plan')));
    }
    const inStates = (await Promise.all(STATES.map(open))).map((stored) => parseState(stored).uses);
    const found = new Set([uses, ...inStates].flatMap((each) => [...each.found.keys()]));
    expect([...found].sort()).toEqual(optionalMembers().sort());
  });

  it.each(STATES)('as %s is read whole: without any one optional member, it reads differently', async (state) => {
    const stored = await open(state);
    const whole = readAll(stored);
    const { json, uses } = parseState(stored);
    const ignored = [...uses.found].filter(([, { name, holders }]) => {
      const without = function (this: Holder, member: string, value: unknown): unknown {
        return member === name && holders.has(this) ? undefined : value;
      };
      const documents = new Map([...json].map(([key, data]) => [key, JSON.stringify(data, without)]));
      return isDeepStrictEqual(readAll({ ...stored, documents }), whole);
    });
    expect(ignored.map(([label]) => label)).toEqual([]);
  });

  it.each(STATES)('as %s loses nothing when it is written in the newest format', async (state) => {
    const stored = await open(state);
    const read = readAll(stored);
    const header = { ...read.header, format: FORMAT };
    const encoder = new Encoder(NO_CIPHER);
    const written = new Map<string, string>([[KEYS.header, encodeHeader(header)]]);
    for (const [id, record] of read.records) written.set(KEYS.record + id, encoder.record(record));
    for (const [number, revision] of read.revisions) written.set(KEYS.revision + number, encoder.revision(revision));
    for (const [number, run] of read.runs) written.set(KEYS.run + number, encoder.run(run));
    const documents = new Map([...written, ...encoder.parts]);
    expect(readAll({ ...stored, documents })).toEqual({ ...read, header });
  });

  it.each([
    ['full', undefined, { steering: { replace: ['edge'], onImmutable: 'replace' } }],
    ['encrypted', 'fixture', { deployment: 'staging', changes: ['create db_0', 'create app_0', 'create app_0--db_0'] }],
  ])('as the saved plan %s is read, and survives being saved again', (name, passphrase, expected) => {
    const plan = decodeSavedPlan(planText(name), passphrase, name);
    expect(plan).toMatchObject(expected);
    expect(decodeSavedPlan(encodeSavedPlan(plan, undefined), undefined, name)).toEqual(plan);
  });
});
