import { attempt } from '../../diagnostics/attempt.js';
import { warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import type { Topology } from '../../model/topology.js';
import { isBegun, isExternal, newRecord, type InstanceRecord, type Records } from '../../records/record.js';
import { randomId } from '../cipher.js';
import { KEYS, isXoperaKey, type Header, type Recipe, type Revision } from '../documents.js';
import { Encoder, FORMAT, encodeHeader } from '../format/encoder.js';
import { decodeHeader } from '../format/upgrade.js';
import { StateReader } from '../reader.js';
import { changesBetween, type Changes, type Snapshot, type StateStore } from '../store.js';
import { nextInstanceFile, revisionFiles } from '../xopera/instance-file.js';
import { lastCommand, recordsFromFiles } from '../xopera/read-state.js';
import { partsInFormat1 } from './format-1-parts.js';
import { lostHeader } from './lost-header.js';

export interface Repaired {
  /** All of it can be read. */
  readonly reader: StateReader;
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
  private readonly encoder: Encoder;
  private header?: Header;

  static async of(store: StateStore, found: Snapshot, passphrase: string | undefined): Promise<Repair> {
    const documents = new Map(found.documents);
    if (!decodeHeader(documents.get(KEYS.header), store.location)) {
      const header = await lostHeader(store, found, passphrase);
      if (header) documents.set(KEYS.header, encodeHeader(header));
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
    this.encoder = new Encoder(this.damaged.cipher);
    this.header = this.damaged.header;
    const isStoreDamaged = found.damage.some(({ key }) => key === undefined);
    const isHeaderNew = documents.get(KEYS.header) !== found.documents.get(KEYS.header);
    this.hasGaps = !!this.header && (isStoreDamaged || isHeaderNew || !this.revision || this.unreadable().length > 0);
  }

  /** What the current revision was made from. It needs no shared part, so it can outlive the revision. */
  get recipe(): Recipe | undefined {
    return ifReadable(() => this.damaged.readRecipe(this.header?.revision ?? NaN));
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
    const {
      encoder,
      damaged: { store },
    } = this;
    // Shared parts are named by their content, so these make the records that use them readable again.
    for (const spec of [...topology.nodes, ...topology.relationships]) encoder.record(newRecord(spec));
    const revisionText = encoder.revision(revision);
    const olderParts = this.damaged.isOutdated ? partsInFormat1(encoder.parts.values(), this.damaged.cipher) : [];
    for (const [key, text] of [...encoder.parts, ...olderParts]) if (!this.isReadable(key)) this.put(key, text);
    if (!this.revision) {
      const number = Math.max(0, this.header!.revision ?? 0, ...this.damaged.numbersUnder(KEYS.revision)) + 1;
      this.put(KEYS.revision + number, revisionText);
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
    const reader = this.header === this.damaged.header ? this.damaged : this.reopened();
    return { reader, changes: changesBetween(this.found.documents, this.documents), warnings: this.warnings };
  }

  private closeGaps(header: Header): void {
    const unreadable = this.unreadable();
    for (const key of unreadable) this.documents.delete(key);
    // The number of a lost revision may be given out again.
    for (const [number, run] of this.damaged.runs()) {
      if (run.revision !== undefined && !this.documents.has(KEYS.revision + run.revision))
        this.put(KEYS.run + number, this.encoder.run({ ...run, revision: undefined }));
    }
    const gone = [...(this.found.lost ?? []), ...unreadable].filter((key) => !this.documents.has(key));
    if (gone.length > 0) this.note(`Lost for good: ${gone.join(', ')}`);

    const mended = {
      ...header,
      revision: this.revision && header.revision,
      last: header.last ?? lastCommand([...this.records.values()]),
    };
    if (changesBetween(this.found.documents, this.documents).size === 0 && mended.revision === header.revision) return;
    this.header = { ...mended, format: FORMAT, version: randomId() };
    this.documents.set(KEYS.header, encodeHeader(this.header));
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
    return ifReadable(() => (this.damaged.check(key), true)) ?? false;
  }

  private putRecord(record: InstanceRecord): void {
    const { id } = record.spec;
    this.put(KEYS.record + id, this.encoder.record(record));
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

function ifReadable<Data>(read: () => Data): Data | undefined {
  const attempted = attempt(read);
  return attempted.ok ? attempted.value : undefined;
}
