import { randomUUID } from 'node:crypto';
import { OperaError, error, refusal } from '../diagnostics/diagnostic.js';
import type { InstanceRecord, Records } from '../records/record.js';
import { NO_CIPHER, randomId, sha256, unlock, type Cipher } from './cipher.js';
import {
  FORMAT,
  KEYS,
  isXoperaKey,
  logBlob,
  type Header,
  type OperationLog,
  type Revision,
  type Run,
} from './documents.js';
import { Codec } from './format/codec.js';
import type { RecordV1, RevisionV1 } from './format/v1.js';
import { recordFromV1, revisionFromV1 } from './format/v1-convert.js';
import type { Damage, Documents, StateStore } from './store.js';

export function damageError(damage: readonly Damage[]): OperaError {
  const hint =
    "Nothing was changed. 'opera state repair' rebuilds it from the last committed record, and keeps a backup.\nIf you edited an attribute on purpose, add --keep-edits.";
  return new OperaError(
    damage.map(({ file, problem }, index) =>
      error('damaged-state', `${file} is damaged: ${problem}`, index === damage.length - 1 ? hint : undefined),
    ),
  );
}

export const newHeader = (): Header => ({
  format: FORMAT,
  lineage: randomUUID(),
  version: randomId(),
  trail: [randomId()],
});

/** Nothing if the text is no header. */
export function parseHeader(text: string | undefined, location: string): Header | undefined {
  let header: Header | null;
  try {
    header = JSON.parse(text ?? '') as Header | null;
  } catch {
    return undefined;
  }
  if (typeof header?.format === 'number' && header.format > FORMAT) {
    throw refusal(
      'newer-state',
      `The state in ${location} has format ${header.format}, and this opera reads up to ${FORMAT}`,
      'Upgrade opera.',
    );
  }
  return header?.format === FORMAT && typeof header.lineage === 'string' && Array.isArray(header.trail)
    ? header
    : undefined;
}

export const fileBlob = (cipher: Cipher, digest: string): string =>
  `file-${cipher.encryption ? cipher.nameFor(digest) : digest}`;

/** Stores detect corruption themselves. This catches a document that was put there by something else. */
function isRecordOf(id: string, { spec, stage, written, seen, changedAt }: RecordV1): boolean {
  const lists = [
    written,
    seen,
    spec.properties,
    spec.attributes,
    spec.operations,
    ...(spec.kind === 'node' ? [spec.after, spec.artifacts, spec.metadata] : []),
  ];
  return spec.id === id && typeof stage === 'string' && typeof changedAt === 'number' && lists.every(Array.isArray);
}

/** One deployment as it was last committed. */
export class StateReader {
  /** Absent if there is no state, or only xOpera's. */
  readonly header?: Header;
  readonly cipher: Cipher = NO_CIPHER;
  readonly codec: Codec;
  private decodedRevision?: Revision;
  private decodedRecords?: Records;

  constructor(
    readonly store: StateStore,
    readonly documents: Documents,
    passphrase: string | undefined,
  ) {
    if (documents.has(KEYS.header) || ![...documents.keys()].every(isXoperaKey)) {
      this.header = parseHeader(documents.get(KEYS.header), store.location);
      if (!this.header) throw this.unreadable(KEYS.header);
      this.cipher = unlock(this.header.encryption, passphrase, `the state in ${store.location}`);
    }
    this.codec = new Codec(this.cipher, (key) => this.text(key));
  }

  get revision(): Revision | undefined {
    const number = this.header?.revision;
    return number === undefined ? undefined : (this.decodedRevision ??= this.readRevision(number));
  }

  /** A plan is good for as long as this stays the same. */
  get version(): string {
    return this.header
      ? `${this.header.lineage}:${this.header.version}`
      : sha256(JSON.stringify([...this.documents].sort()));
  }

  get records(): Records {
    if (this.decodedRecords) return this.decodedRecords;
    const unordered = new Set(this.namesUnder(KEYS.record).sort());
    const ids = [...(this.revision?.order ?? []).filter((id) => unordered.delete(id)), ...unordered];
    return (this.decodedRecords = new Map(ids.map((id) => [id, this.readRecord(id)])));
  }

  readRecord(id: string): InstanceRecord {
    const key = KEYS.record + id;
    return this.guarded(key, () => recordFromV1(this.read<RecordV1>(key, (record) => isRecordOf(id, record))));
  }

  namesUnder(prefix: string): string[] {
    const names: string[] = [];
    for (const key of this.documents.keys()) if (key.startsWith(prefix)) names.push(key.slice(prefix.length));
    return names;
  }

  numbersUnder(prefix: string): number[] {
    return this.namesUnder(prefix)
      .map(Number)
      .sort((a, b) => a - b);
  }

  readRevision(number: number): Revision {
    return revisionFromV1(this.read<RevisionV1>(KEYS.revision + number, (revision) => Array.isArray(revision.order)));
  }

  readRun(number: number): Run {
    return this.read<Run>(KEYS.run + number, (run) => Array.isArray(run.changes));
  }

  /** Oldest first. */
  runs(): Map<number, Run> {
    return new Map(this.numbersUnder(KEYS.run).map((number) => [number, this.readRun(number)]));
  }

  /** A document's JSON, in which shared parts are only named. */
  readShallow(key: string): unknown {
    return this.guarded(key, () => JSON.parse(this.text(key)) as unknown);
  }

  readonly readContent = async (digest: string): Promise<Uint8Array> => {
    const name = fileBlob(this.cipher, digest);
    const content = await this.readBlob(name);
    if (content && sha256(content) === digest) return content;
    throw refusal(
      'damaged-state',
      `The stored file ${name} in ${this.store.location} is ${content ? 'damaged' : 'missing'}`,
      "'opera state repair' stores it again if the template is still where it was deployed from.",
    );
  };

  async *logs(run: number): AsyncGenerator<OperationLog> {
    for (let index = 0; ; index++) {
      const content = await this.readBlob(logBlob(run, index));
      if (!content) return;
      yield this.guarded(logBlob(run, index), () => JSON.parse(Buffer.from(content).toString()) as OperationLog);
    }
  }

  async readBlob(name: string): Promise<Uint8Array | undefined> {
    const sealed = await this.store.readBlob(name);
    return sealed && this.guarded(name, () => this.cipher.open(sealed, name));
  }

  private text(key: string): string {
    return this.cipher.openText(this.documents.get(key)!, key);
  }

  private read<Data extends object>(key: string, isSound: (data: Data) => boolean): Data {
    return this.guarded(key, () => {
      const data = this.codec.decode<Data>(this.text(key));
      if (!isSound(data)) throw this.unreadable(key);
      return data;
    });
  }

  private guarded<Result>(key: string, read: () => Result): Result {
    try {
      return read();
    } catch {
      throw this.unreadable(key);
    }
  }

  private unreadable(key: string): OperaError {
    return refusal(
      'damaged-state',
      `'${key}' in ${this.store.location} cannot be read`,
      "'opera state repair' rebuilds what it can, and keeps a backup.",
    );
  }
}
