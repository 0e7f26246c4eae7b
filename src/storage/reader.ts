import { OperaError, error, refusal } from '../diagnostics/diagnostic.js';
import type { InstanceRecord, Records } from '../records/record.js';
import { sha256 } from '../support/sha256.js';
import { fileBlob, logBlob } from './blob-names.js';
import { NO_CIPHER, unlock, type Cipher } from './cipher.js';
import {
  KEYS,
  isXoperaKey,
  type Header,
  type OperationLog,
  type Recipe,
  type Revision,
  type Run,
} from './documents.js';
import { Decoder } from './format/decoder.js';
import { FORMAT } from './format/encoder.js';
import { decodeHeader } from './format/upgrade.js';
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

/** One deployment as it was last committed. */
export class StateReader {
  /** Absent if there is no state, or only xOpera's. */
  readonly header?: Header;
  readonly cipher: Cipher = NO_CIPHER;
  private readonly decoder: Decoder;
  private decodedRevision?: Revision;
  private decodedRecords?: Records;

  constructor(
    readonly store: StateStore,
    readonly documents: Documents,
    passphrase: string | undefined,
  ) {
    if (documents.has(KEYS.header) || ![...documents.keys()].every(isXoperaKey)) {
      this.header = decodeHeader(documents.get(KEYS.header), store.location);
      if (!this.header) throw this.unreadable(KEYS.header);
      this.cipher = unlock(this.header.encryption, passphrase, `the state in ${store.location}`);
    }
    this.decoder = new Decoder((key) => this.text(key));
  }

  get revision(): Revision | undefined {
    const number = this.header?.revision;
    return number === undefined ? undefined : (this.decodedRevision ??= this.readRevision(number));
  }

  /** Whether the header, or any document that was read so far, is in an older format. */
  get isOutdated(): boolean {
    return this.header !== undefined && (this.header.format !== FORMAT || this.decoder.hasReadOlder);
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
    const record = this.read(key, (text) => this.decoder.record(text));
    if (record.spec.id !== id) throw this.unreadable(key);
    return record;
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
    return this.read(KEYS.revision + number, (text) => this.decoder.revision(text));
  }

  /** It needs no shared part, so it may be readable when its revision is not. */
  readRecipe(number: number): Recipe {
    return this.read(KEYS.revision + number, (text) => this.decoder.recipe(text));
  }

  readRun(number: number): Run {
    return this.read(KEYS.run + number, (text) => this.decoder.run(text));
  }

  /** Oldest first. */
  runs(): Map<number, Run> {
    return new Map(this.numbersUnder(KEYS.run).map((number) => [number, this.readRun(number)]));
  }

  /** Throws unless a document can be read. It is neither the header nor one of xOpera's. */
  check(key: string): void {
    const name = key.slice(key.indexOf('/') + 1);
    if (key.startsWith(KEYS.record)) this.readRecord(name);
    else if (key.startsWith(KEYS.revision)) this.readRevision(Number(name));
    else if (key.startsWith(KEYS.run)) this.readRun(Number(name));
    else this.read(key, (text): unknown => JSON.parse(text));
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

  /** `cipher` is the writer's, once that has changed the key. */
  async *logs(run: number, cipher = this.cipher): AsyncGenerator<OperationLog> {
    for (let index = 0; ; index++) {
      const name = logBlob(cipher, run, index);
      const content = await this.readBlob(name, cipher);
      if (!content) return;
      yield this.guarded(name, () => this.decoder.log(Buffer.from(content).toString()));
    }
  }

  async readBlob(name: string, cipher = this.cipher): Promise<Uint8Array | undefined> {
    const sealed = await this.store.readBlob(name);
    return sealed && this.guarded(name, () => cipher.open(sealed, name));
  }

  private text(key: string): string {
    return this.cipher.openText(this.documents.get(key)!, key);
  }

  private read<Data>(key: string, decode: (text: string) => Data): Data {
    return this.guarded(key, () => decode(this.text(key)));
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
