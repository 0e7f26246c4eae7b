import { digestsOf, type ContentReader } from '../model/sources.js';
import type { InstanceRecord, Records } from '../records/record.js';
import { newCipher, randomId, type Cipher } from './cipher.js';
import {
  KEYS,
  SPARE_HEADER,
  isXoperaKey,
  logBlob,
  runOfBlob,
  type Header,
  type OperationLog,
  type Revision,
  type Run,
} from './documents.js';
import { Codec } from './format/codec.js';
import { recordToV1, revisionToV1 } from './format/v1-convert.js';
import { fileBlob, newHeader, type StateReader } from './reader.js';
import { filesOf, retained } from './retention.js';
import type { StoreWriter } from './store.js';
import { nextInstanceFile, revisionFiles } from './xopera/instance-file.js';

const TRAIL_LENGTH = 100;

type HeaderPatch = Partial<Pick<Header, 'revision' | 'last' | 'trail'>>;

/** The deployment while it is being written. Changes gather in memory and reach the store together, at `commit`. */
export class StateWriter {
  readonly records: Map<string, InstanceRecord>;
  readonly runs: Map<number, Run>;
  readonly revisions = new Map<number, Revision>();
  readonly cipher: Cipher;
  header: Header;

  private readonly codec: Codec;
  /** For each record changed since the last commit, what it was then. */
  private changed = new Map<string, InstanceRecord | undefined>();
  /** Other documents to write, unsealed, or `null` to delete. */
  private pending = new Map<string, string | null>();
  private readonly stored: Set<string>;
  /** The header as it was last copied, after a commit. */
  private spare?: Header;
  private blobs?: Set<string>;
  private queue: Promise<unknown> = Promise.resolve();
  /** Every record must be written at the next commit, changed or not. */
  private rewrite: 'records' | 'records and files' | undefined;

  /** `records` are the deployment's own, or those taken over from xOpera. */
  constructor(
    private readonly deployment: StateReader,
    private readonly writer: StoreWriter,
    records: Records,
    passphrase: string | undefined,
  ) {
    const encrypts = !deployment.cipher.encryption && !!passphrase;
    this.cipher = encrypts ? newCipher(passphrase) : deployment.cipher;
    this.codec = encrypts ? new Codec(this.cipher, () => '') : deployment.codec;
    const trail = [...(deployment.header?.trail ?? []).slice(1 - TRAIL_LENGTH), randomId()];
    const { encryption } = this.cipher;
    this.header = {
      ...newHeader(),
      ...deployment.header,
      trail,
      encryption,
    };
    this.records = new Map(records);
    this.stored = new Set(deployment.documents.keys());
    this.runs = deployment.runs();
    for (const number of deployment.numbersUnder(KEYS.revision))
      this.revisions.set(number, deployment.readRevision(number));
    if (encrypts) this.rewrite = 'records and files';
    else if (!deployment.header) this.rewrite = 'records';
  }

  get revision(): Revision | undefined {
    return this.revisions.get(this.header.revision ?? NaN);
  }

  get nextRun(): number {
    return Math.max(0, ...this.runs.keys()) + 1;
  }

  put(record: InstanceRecord): void {
    const { id } = record.spec;
    if (this.records.get(id) === record) return;
    if (!this.changed.has(id)) this.changed.set(id, this.records.get(id));
    this.records.set(id, record);
  }

  remove(id: string): void {
    if (!this.changed.has(id)) this.changed.set(id, this.records.get(id));
    this.records.delete(id);
  }

  /** Deletes an instance's file. One that is not begun needs none. */
  removeFile(id: string): void {
    this.pending.set(KEYS.instance + id, null);
  }

  setHeader(patch: HeaderPatch): void {
    const header = { ...this.header, ...patch };
    if (JSON.stringify(header) !== JSON.stringify(this.header)) this.pending.set(KEYS.header, '');
    this.header = header;
  }

  isCurrent(revision: Revision): boolean {
    return (
      this.revision !== undefined &&
      this.codec.encode(revisionToV1(this.revision)) === this.codec.encode(revisionToV1(revision))
    );
  }

  /** Stores its files, then makes it the current revision. */
  async setRevision(revision: Revision, read: ContentReader): Promise<void> {
    if (this.isCurrent(revision)) return;
    await this.storeFiles(digestsOf(revision.recipe.sources), read);
    const number = Math.max(0, ...this.revisions.keys()) + 1;
    this.revisions.set(number, revision);
    this.pending.set(KEYS.revision + number, this.codec.encode(revisionToV1(revision)));
    this.setHeader({ revision: number });
    this.showRevision(revision);
  }

  setRun(number: number, run: Run): void {
    this.runs.set(number, run);
    this.pending.set(KEYS.run + number, this.codec.encode(run));
  }

  writeLog(run: number, index: number, log: OperationLog): Promise<void> {
    return this.writeBlob(logBlob(run, index), Buffer.from(JSON.stringify(log)));
  }

  async storeFiles(digests: Iterable<string>, read: ContentReader, again = false): Promise<void> {
    this.blobs ??= new Set(await this.writer.listBlobs());
    for (const digest of digests) {
      const name = fileBlob(this.cipher, digest);
      if (again || !this.blobs.has(name)) await this.writeBlob(name, await read(digest));
    }
  }

  readonly readContent = async (digest: string): Promise<Uint8Array> => {
    const name = fileBlob(this.cipher, digest);
    const sealed = this.cipher === this.deployment.cipher ? undefined : await this.deployment.store.readBlob(name);
    return sealed ? this.cipher.open(sealed, name) : this.deployment.readContent(digest);
  };

  /** If it fails, what it held is part of the next commit. */
  async commit(): Promise<void> {
    if (this.rewrite === 'records and files' && this.deployment.header) await this.encryptHistory();
    await this.inTurn(async () => {
      const [changed, pending, rewrite] = [this.changed, this.pending, this.rewrite];
      const changes = this.gather();
      [this.changed, this.pending, this.rewrite] = [new Map(), new Map(), undefined];
      if (changes.size === 0) return;
      const moves = pending.has(KEYS.header) || [...changes.keys()].some((key) => key.startsWith(KEYS.record));
      const version = moves ? randomId() : this.header.version;
      changes.set(KEYS.header, JSON.stringify({ ...this.header, version }));
      try {
        await this.writer.commit(changes);
      } catch (thrown) {
        [this.changed, this.pending, this.rewrite] = [
          new Map([...this.changed, ...changed]),
          new Map([...pending, ...this.pending]),
          rewrite,
        ];
        throw thrown;
      }
      this.header = { ...this.header, version };
      for (const [key, text] of changes) this.stored[text === null ? 'delete' : 'add'](key);
      await this.keepSpareHeader();
    });
  }

  /** Commits, dropping the oldest runs and all that only they used. */
  async commitAndPrune(): Promise<void> {
    const keep = retained(this.runs, this.header.revision);
    for (const number of this.runs.keys()) if (!keep.runs.has(number)) this.drop(KEYS.run, number, this.runs);
    for (const number of this.revisions.keys())
      if (!keep.revisions.has(number)) this.drop(KEYS.revision, number, this.revisions);
    await this.commit();
    if (!this.spare) return;

    const parts = new Set<string>();
    for (const data of [...this.records.values(), ...this.revisions.values()]) this.codec.collect(data, parts);
    for (const key of this.stored) if (key.startsWith(KEYS.shared) && !parts.has(key)) this.pending.set(key, null);
    for (const key of this.codec.parts.keys()) if (!parts.has(key)) this.codec.parts.delete(key);
    await this.commit();
    const files = new Set(
      [...filesOf(this.records, this.revisions.values())].map((digest) => fileBlob(this.cipher, digest)),
    );
    const isUsed = (name: string): boolean =>
      name === SPARE_HEADER || files.has(name) || keep.runs.has(runOfBlob(name));
    await this.inTurn(async () =>
      this.writer.deleteBlobs((await this.writer.listBlobs()).filter((name) => !isUsed(name))),
    );
  }

  private drop(prefix: string, number: number, from: Map<number, unknown>): void {
    from.delete(number);
    this.pending.set(prefix + number, null);
  }

  private showRevision(revision: Revision): void {
    for (const [key, text] of revisionFiles(revision.recipe, this.cipher.encryption !== undefined))
      this.pending.set(key, text);
  }

  /** Once for each writer, and for each revision that it sets. */
  private async keepSpareHeader(): Promise<void> {
    if (this.spare && this.spare.revision === this.header.revision) return;
    const { header } = this;
    await this.writer.writeBlob(SPARE_HEADER, Buffer.from(JSON.stringify(header)));
    this.spare = header;
  }

  /** A passphrase is set for the first time. Old logs are dropped, as a blob cannot change in step with a commit. */
  private async encryptHistory(): Promise<void> {
    await this.storeFiles(filesOf(this.records, this.revisions.values()), this.deployment.readContent);
    const runs = this.deployment.numbersUnder(KEYS.run);
    await this.inTurn(() => this.writer.deleteBlobs([...this.blobs!].filter((name) => runs.includes(runOfBlob(name)))));
    for (const [number, revision] of this.revisions)
      this.pending.set(KEYS.revision + number, this.codec.encode(revisionToV1(revision)));
    for (const [number, run] of this.runs) this.setRun(number, run);
    if (this.revision) this.showRevision(this.revision);
  }

  private gather(): Map<string, string | null> {
    const changes = new Map<string, string | null>();
    const write = (key: string, text: string | null): void => {
      if (text !== null || this.stored.has(key))
        changes.set(key, text === null || isXoperaKey(key) ? text : this.cipher.sealText(text, key));
    };
    const encrypted = this.cipher.encryption !== undefined;
    for (const id of this.rewrite ? new Set([...this.changed.keys(), ...this.records.keys()]) : this.changed.keys()) {
      const record = this.records.get(id);
      const before = this.changed.has(id) ? this.changed.get(id) : record;
      const text = record ? this.codec.encode(recordToV1(record)) : null;
      if (!this.rewrite && before && text === this.codec.encode(recordToV1(before))) continue;
      write(KEYS.record + id, text);

      const key = KEYS.instance + id;
      const shown = this.rewrite === 'records and files' ? undefined : before;
      const file = nextInstanceFile(record, { exists: this.stored.has(key), shown }, encrypted);
      if (file !== undefined) write(key, file);
    }
    for (const [key, text] of this.codec.parts) if (!this.stored.has(key)) write(key, text);
    for (const [key, text] of this.pending) write(key, text);
    return changes;
  }

  private writeBlob(name: string, content: Uint8Array): Promise<void> {
    this.blobs?.add(name);
    return this.inTurn(() => this.writer.writeBlob(name, this.cipher.seal(content, name)));
  }

  private inTurn(write: () => Promise<void>): Promise<void> {
    const done = this.queue.then(write);
    this.queue = done.catch(() => undefined);
    return done;
  }
}
