import { withChanges, type Changes, type Documents, type StateStore, type StoreWriter } from './store.js';

/** A store's state as it would be after some writes. They stay in memory, and the store is only read. */
export class StagedWriter implements StoreWriter {
  readonly lost = new AbortController().signal;
  /** No content means that the store has it. */
  private readonly blobs: Map<string, Uint8Array | undefined>;

  constructor(
    private readonly store: StateStore,
    public documents: Documents,
    blobs: readonly string[],
  ) {
    this.blobs = new Map(blobs.map((name) => [name, undefined]));
  }

  async readBlob(name: string): Promise<Uint8Array | undefined> {
    return this.blobs.get(name) ?? this.store.readBlob(name);
  }

  async commit(changes: Changes): Promise<void> {
    this.documents = withChanges(this.documents, changes);
  }

  async writeBlob(name: string, content: Uint8Array): Promise<void> {
    this.blobs.set(name, content);
  }

  async listBlobs(): Promise<string[]> {
    return [...this.blobs.keys()];
  }

  async deleteBlobs(names: readonly string[]): Promise<void> {
    for (const name of names) this.blobs.delete(name);
  }

  // Staged writes have no backups, damage or lock of their own.
  readonly backup = async (): Promise<string> => this.store.location;
  readonly deleteBackups = async (): Promise<void> => undefined;
  readonly repair = this.deleteBackups;
  readonly release = this.deleteBackups;
}
