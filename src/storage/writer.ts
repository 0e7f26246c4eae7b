import { digestsOf, type ContentReader } from '../model/sources.js';
import type { InstanceRecord, Records } from '../records/record.js';
import { SPARE_HEADER, fileBlob, logBlob, logOfBlob } from './blob-names.js';
import { randomId, type Cipher } from './cipher.js';
import { KEYS, isXoperaKey, type Header, type OperationLog, type Revision, type Run } from './documents.js';
import { Encoder, encodeHeader } from './format/encoder.js';
import { headerForWriter } from './header.js';
import type { StateReader } from './reader.js';
import { filesOf, retained } from './retention.js';
import type { StoreWriter } from './store.js';
import { nextInstanceFile, revisionFiles } from './xopera/instance-file.js';

type HeaderPatch = Partial<Pick<Header, 'revision' | 'last' | 'trail' | 'environment'>>;

/** The deployment while it is being written. Changes gather in memory and reach the store together, at `commit`. */
export class StateWriter {
  readonly records: Map<string, InstanceRecord>;
  readonly runs: Map<number, Run>;
  readonly revisions = new Map<number, Revision>();
  header: Header;

  private readonly encoder: Encoder;
  /** For each record changed since the last commit, what it was then. */
  private changed = new Map<string, InstanceRecord | undefined>();
  /** Other documents to write, unsealed, or `null` to delete. */
  private pending = new Map<string, string | null>();
  private readonly stored: Set<string>;
  /** The header as it was last copied, after a commit. */
  private spare?: Header;
  private blobs?: Set<string>;
  private queue: Promise<unknown> = Promise.resolve();
  /** Every document must be written at the next commit, changed or not: to seal it, or to bring it to the newest format. */
  private rewrite: boolean;

  /** `records` are the deployment's own, or those taken over from xOpera. A new `cipher` needs `resealBlobs`. */
  constructor(
    private readonly reader: StateReader,
    private readonly writer: StoreWriter,
    records: Records,
    readonly cipher: Cipher,
  ) {
    this.encoder = new Encoder(this.cipher);
    this.header = headerForWriter(reader.header, this.cipher.encryption);
    this.records = new Map(records);
    this.stored = new Set(reader.documents.keys());
    this.runs = reader.runs();
    for (const number of reader.numbersUnder(KEYS.revision)) this.revisions.set(number, reader.readRevision(number));
    this.rewrite = cipher !== reader.cipher || !reader.header || reader.isOutdated;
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
    if (encodeHeader(header) !== encodeHeader(this.header)) this.pending.set(KEYS.header, '');
    this.header = header;
  }

  isCurrent(revision: Revision): boolean {
    return this.revision !== undefined && this.encoder.revision(this.revision) === this.encoder.revision(revision);
  }

  /** Stores its files, then makes it the current revision. */
  async setRevision(revision: Revision, read: ContentReader): Promise<void> {
    if (this.isCurrent(revision)) return;
    await this.storeFiles(digestsOf(revision.recipe.sources), read);
    const number = Math.max(0, ...this.revisions.keys()) + 1;
    this.revisions.set(number, revision);
    this.pending.set(KEYS.revision + number, this.encoder.revision(revision));
    this.setHeader({ revision: number });
    this.showRevision(revision);
  }

  rewriteRevision(number: number, revision: Revision): void {
    this.revisions.set(number, revision);
    this.pending.set(KEYS.revision + number, this.encoder.revision(revision));
  }

  setRun(number: number, run: Run): void {
    this.runs.set(number, run);
    this.pending.set(KEYS.run + number, this.encoder.run(run));
  }

  writeLog(run: number, index: number, log: OperationLog): Promise<void> {
    return this.writeBlob(logBlob(this.cipher, run, index), Buffer.from(this.encoder.log(log)));
  }

  async storeFiles(digests: Iterable<string>, read: ContentReader, again = false): Promise<void> {
    const blobs = await this.listBlobs();
    for (const digest of digests) {
      const name = fileBlob(this.cipher, digest);
      if (again || !blobs.has(name)) await this.writeBlob(name, await read(digest));
    }
  }

  readonly readContent = async (digest: string): Promise<Uint8Array> => {
    const name = fileBlob(this.cipher, digest);
    const resealed = this.cipher === this.reader.cipher ? undefined : await this.reader.readBlob(name, this.cipher);
    return resealed ?? this.reader.readContent(digest);
  };

  /** If it fails, what it held is part of the next commit. */
  async commit(): Promise<void> {
    if (this.rewrite) this.rewriteHistory();
    await this.inTurn(async () => {
      const [changed, pending, rewrite] = [this.changed, this.pending, this.rewrite];
      const { changes, movesRecords } = this.gather();
      [this.changed, this.pending, this.rewrite] = [new Map(), new Map(), false];
      if (changes.size === 0) return;
      const version = movesRecords || pending.has(KEYS.header) ? randomId() : this.header.version;
      changes.set(KEYS.header, encodeHeader({ ...this.header, version }));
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
    if (this.spare) {
      const parts = this.encoder.keepPartsOf(this.records.values(), this.revisions.values());
      for (const key of this.stored) if (key.startsWith(KEYS.shared) && !parts.has(key)) this.pending.set(key, null);
      await this.commit();
    }
    if (this.stored.has(KEYS.header)) await this.inTurn(() => this.pruneBlobs());
  }

  async listBlobs(): Promise<ReadonlySet<string>> {
    return (this.blobs ??= new Set(await this.writer.listBlobs()));
  }

  writeBlob(name: string, content: Uint8Array): Promise<void> {
    this.blobs?.add(name);
    return this.inTurn(() => this.writer.writeBlob(name, this.cipher.seal(content, name)));
  }

  /** Runs even if nothing was committed, as a killed writer may have left blobs of an earlier key, or of none. */
  private async pruneBlobs(): Promise<void> {
    const digests = [...filesOf(this.records, this.revisions.values())];
    const kept = new Set([SPARE_HEADER, ...digests.map((digest) => fileBlob(this.cipher, digest))]);
    const unused = (await this.writer.listBlobs()).filter(
      (name) => !kept.has(name) && !this.runs.has(logOfBlob(this.cipher, name)?.run ?? NaN),
    );
    if (unused.length === 0) return;
    // That writer may also have died before it copied the header.
    await this.keepSpareHeader();
    await this.writer.deleteBlobs(unused);
    for (const name of unused) this.blobs?.delete(name);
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
    await this.writer.writeBlob(SPARE_HEADER, Buffer.from(encodeHeader(header)));
    this.spare = header;
  }

  private rewriteHistory(): void {
    for (const [number, revision] of this.revisions)
      this.pending.set(KEYS.revision + number, this.encoder.revision(revision));
    for (const [number, run] of this.runs) this.setRun(number, run);
    if (this.revision && this.beginsEncrypting) this.showRevision(this.revision);
  }

  /** Then xOpera's files change too, as they may no longer show secrets. */
  private get beginsEncrypting(): boolean {
    return this.rewrite && !!this.cipher.encryption && !this.reader.cipher.encryption;
  }

  /** A record that is only rewritten does not move, so saved plans stay good. */
  private gather(): { changes: Map<string, string | null>; movesRecords: boolean } {
    let movesRecords = false;
    const changes = new Map<string, string | null>();
    const write = (key: string, text: string | null): void => {
      if (text !== null || this.stored.has(key))
        changes.set(key, text === null || isXoperaKey(key) ? text : this.cipher.sealText(text, key));
    };
    const encrypted = this.cipher.encryption !== undefined;
    const unchanged = this.rewrite ? [...this.records.keys(), ...this.reader.namesUnder(KEYS.record)] : [];
    for (const id of new Set([...this.changed.keys(), ...unchanged])) {
      const record = this.records.get(id);
      const before = this.changed.has(id) ? this.changed.get(id) : record;
      const text = record ? this.encoder.record(record) : null;
      const moves =
        !before || before.stage !== record?.stage || (before !== record && text !== this.encoder.record(before));
      if (!moves && !this.rewrite) continue;
      movesRecords ||= moves;
      write(KEYS.record + id, text);

      const key = KEYS.instance + id;
      const shown = this.beginsEncrypting ? undefined : before;
      const file = nextInstanceFile(record, { exists: this.stored.has(key), shown }, encrypted);
      if (file !== undefined) write(key, file);
    }
    if (this.rewrite)
      for (const key of this.stored) if (key.startsWith(KEYS.shared) && !this.encoder.parts.has(key)) write(key, null);
    for (const [key, text] of this.encoder.parts) if (!this.stored.has(key)) write(key, text);
    for (const [key, text] of this.pending) write(key, text);
    return { changes, movesRecords };
  }

  private inTurn(write: () => Promise<void>): Promise<void> {
    const done = this.queue.then(write);
    this.queue = done.catch(() => undefined);
    return done;
  }
}
