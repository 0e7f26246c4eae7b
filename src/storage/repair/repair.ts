import { OperaError, warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import type { Topology } from '../../model/topology.js';
import { isBegun, isExternal, type InstanceRecord, type Records } from '../../records/record.js';
import { newCipher, randomId } from '../cipher.js';
import { KEYS, SPARE_HEADER, isXoperaKey, type Header, type Recipe, type Revision } from '../documents.js';
import { recordToV1, revisionToV1 } from '../format/v1-convert.js';
import { StateReader, newHeader, parseHeader } from '../reader.js';
import { changesBetween, type Changes, type Snapshot, type StateStore } from '../store.js';
import { nextInstanceFile, revisionFiles } from '../xopera/instance-file.js';
import { lastCommand, recordsFromFiles } from '../xopera/read-state.js';

export interface Repaired {
  /** All of it can be read. */
  readonly deployment: StateReader;
  /** They turn what was found into that. */
  readonly changes: Changes;
  /** What was rebuilt, and what is lost. */
  readonly warnings: readonly Diagnostic[];
}

/** Makes a state that opens out of a damaged one. It writes nothing. */
export class Repair {
  /** The documents so far. Any of them but the header may be unreadable. */
  readonly damaged: StateReader;
  /** Whether more was wrong than files that the store can rewrite. */
  readonly hasGaps: boolean;
  private readonly warnings: Diagnostic[] = [];
  private header?: Header;

  static async of(store: StateStore, found: Snapshot, passphrase: string | undefined): Promise<Repair> {
    const documents = new Map(found.documents);
    if (!parseHeader(documents.get(KEYS.header), store.location)) {
      const header = await lostHeader(store, found, passphrase);
      if (header) documents.set(KEYS.header, JSON.stringify(header));
    }
    return new Repair(store, found, documents, passphrase);
  }

  private constructor(
    store: StateStore,
    private readonly found: Snapshot,
    private readonly documents: Map<string, string>,
    private readonly passphrase: string | undefined,
  ) {
    this.damaged = new StateReader(store, documents, passphrase);
    this.header = this.damaged.header;
    const isStoreDamaged = found.damage.some(({ key }) => key === undefined);
    const isHeaderNew = documents.get(KEYS.header) !== found.documents.get(KEYS.header);
    this.hasGaps = !!this.header && (isStoreDamaged || isHeaderNew || !this.revision || this.unreadable().length > 0);
  }

  /** What the current revision was made from. It needs no shared part, so it can outlive the revision. */
  get recipe(): Recipe | undefined {
    const stored = ifReadable(() => this.damaged.readShallow(KEYS.revision + this.header?.revision) as Recipe | null);
    return stored?.sources ? stored : undefined;
  }

  /** Those that can be read. */
  get records(): Records {
    const all = this.damaged
      .namesUnder(KEYS.record)
      .flatMap((id) => ifReadable(() => this.damaged.readRecord(id)) ?? []);
    return new Map(all.map((record) => [record.spec.id, record]));
  }

  /** The instances that only their file tells of. */
  get unrecorded(): string[] {
    const { records } = this;
    return this.damaged.namesUnder(KEYS.instance).filter((id) => !records.has(id));
  }

  /** Fills the gaps from the deployed topology and the instances' files. */
  rebuild(topology: Topology, revision: Revision): void {
    const { codec, store } = this.damaged;
    // Shared parts are named by their content, so these make the records that use them readable again.
    codec.encode([topology, revision]);
    for (const [key, text] of codec.parts) if (!this.isReadable(key)) this.put(key, text);
    if (!this.revision) {
      const number = Math.max(0, this.header!.revision ?? 0, ...this.damaged.numbersUnder(KEYS.revision)) + 1;
      this.put(KEYS.revision + number, codec.encode(revisionToV1(revision)));
      this.header = { ...this.header!, revision: number };
      this.note(
        `The deployed revision was rebuilt from ${revision.recipe.rootFile}`,
        "See what is pending with 'opera plan'.",
      );
    }
    for (const [key, text] of revisionFiles(this.revision!.recipe, this.isEncrypted)) this.documents.set(key, text);

    const known = this.records;
    const read = recordsFromFiles(this.documents, topology, store.location, { known, encrypted: this.isEncrypted });
    this.warnings.push(...read.warnings);
    const missing = [...read.records.values()].filter(({ spec }) => !known.has(spec.id));
    const ids = (records: InstanceRecord[]): string => records.map(({ spec }) => spec.id).join(', ');
    const managed = missing.filter(({ spec }) => !isExternal(spec));
    const hasFile = ({ spec }: InstanceRecord): boolean => this.documents.has(KEYS.instance + spec.id);
    const [rebuilt, traceless] = [managed.filter(hasFile), managed.filter((record) => !hasFile(record))];
    if (rebuilt.length > 0) {
      const hint = "Capabilities' attributes, SSH host keys and changes that were pending are not in those files.";
      this.note(`The records of ${ids(rebuilt)} were rebuilt from their instance files`, hint);
    }
    if (traceless.length > 0) this.note(`Nothing is known of ${ids(traceless)}, which the next update creates`);

    for (const record of rebuilt) this.putRecord(record);
    // An existing machine has no file, and those that run on it need its address.
    const isLive = [...read.records.values()].some(isBegun);
    for (const record of missing)
      if (isLive && isExternal(record.spec)) this.putRecord({ ...record, stage: 'started', wasStarted: true });
  }

  /** Drops what still cannot be read. */
  finish(): Repaired {
    if (this.header && this.hasGaps) this.closeGaps(this.header);
    const deployment = this.header === this.damaged.header ? this.damaged : this.reopened();
    return { deployment, changes: changesBetween(this.found.documents, this.documents), warnings: this.warnings };
  }

  private closeGaps(header: Header): void {
    const unreadable = this.unreadable();
    for (const key of unreadable) this.documents.delete(key);
    // The number of a lost revision may be given out again.
    for (const [number, run] of this.damaged.runs()) {
      if (run.revision !== undefined && !this.documents.has(KEYS.revision + run.revision))
        this.put(KEYS.run + number, this.damaged.codec.encode({ ...run, revision: undefined }));
    }
    const gone = [...(this.found.lost ?? []), ...unreadable].filter((key) => !this.documents.has(key));
    if (gone.length > 0) this.note(`Lost for good: ${gone.join(', ')}`);

    const mended = {
      ...header,
      revision: this.revision && header.revision,
      last: header.last ?? lastCommand([...this.records.values()]),
    };
    if (changesBetween(this.found.documents, this.documents).size === 0 && mended.revision === header.revision) return;
    this.header = { ...mended, version: randomId() };
    this.documents.set(KEYS.header, JSON.stringify(this.header));
  }

  private reopened(): StateReader {
    return new StateReader(this.damaged.store, this.documents, this.passphrase);
  }

  private get revision(): Revision | undefined {
    return ifReadable(() => this.damaged.readRevision(this.header?.revision ?? NaN));
  }

  private get isEncrypted(): boolean {
    return this.header?.encryption !== undefined;
  }

  private unreadable(): string[] {
    return [...this.documents.keys()].filter(
      (key) => !isXoperaKey(key) && key !== KEYS.header && !this.isReadable(key),
    );
  }

  private isReadable(key: string): boolean {
    const { damaged: wreck } = this;
    const name = key.slice(key.indexOf('/') + 1);
    const read = (): unknown => {
      if (key.startsWith(KEYS.record)) return wreck.readRecord(name);
      if (key.startsWith(KEYS.revision)) return wreck.readRevision(Number(name));
      return key.startsWith(KEYS.run) ? wreck.readRun(Number(name)) : wreck.readShallow(key);
    };
    return ifReadable(read) !== undefined;
  }

  private putRecord(record: InstanceRecord): void {
    const { id } = record.spec;
    this.put(KEYS.record + id, this.damaged.codec.encode(recordToV1(record)));
    const file = nextInstanceFile(record, { exists: true }, this.isEncrypted);
    if (file) this.documents.set(KEYS.instance + id, file);
  }

  private put(key: string, text: string): void {
    this.documents.set(key, this.damaged.cipher.sealText(text, key));
  }

  private note(message: string, hint?: string): void {
    this.warnings.push(warning('salvaged', message, hint));
  }
}

/** A header in place of one that is gone. Nothing if there never was one, as in xOpera's state. */
async function lostHeader(store: StateStore, found: Snapshot, passphrase = ''): Promise<Header | undefined> {
  const copy = await store.readBlob(SPARE_HEADER);
  const keys = [...found.documents.keys(), ...(found.lost ?? [])].filter((key) => !isXoperaKey(key));
  if (!copy && keys.length === 0) return undefined;
  const spare = parseHeader(copy && Buffer.from(copy).toString(), store.location);
  const numbers = keys
    .filter((key) => key.startsWith(KEYS.revision))
    .map((key) => Number(key.slice(KEYS.revision.length)));
  const revision = Math.max(spare?.revision ?? 0, ...numbers) || undefined;
  if (spare) return { ...spare, revision, last: undefined };
  // What was sealed is lost with its salt, but what takes its place must be sealed too.
  const wasSealed = keys.some((key) => key !== KEYS.header && /^[\w+/=]+$/.test(found.documents.get(key) ?? ''));
  return { ...newHeader(), revision, encryption: wasSealed ? newCipher(passphrase).encryption : undefined };
}

function ifReadable<Data>(read: () => Data): Data | undefined {
  try {
    return read();
  } catch (thrown) {
    if (thrown instanceof OperaError) return undefined;
    throw thrown;
  }
}
