import type { StateStore, StoreWriter } from '../../src/storage/store.js';

export class MemoryStore implements StateStore {
  readonly location = 'memory';
  readonly documents = new Map<string, string>();
  readonly blobs = new Map<string, Uint8Array>();

  read = async () => ({ documents: new Map(this.documents), damage: [] });
  readBlob = async (name: string) => this.blobs.get(name);
  holder = async () => undefined;
  close = async () => {};

  lock = async (): Promise<StoreWriter> => ({
    lost: new AbortController().signal,
    commit: async (changes) => {
      for (const [key, text] of changes) {
        if (text === null) this.documents.delete(key);
        else this.documents.set(key, text);
      }
    },
    writeBlob: async (name, content) => void this.blobs.set(name, content),
    listBlobs: async () => [...this.blobs.keys()],
    deleteBlobs: async (names) => names.forEach((name) => this.blobs.delete(name)),
    backup: async () => 'nowhere',
    deleteBackups: async () => {},
    repair: async () => {},
    release: async () => {},
  });
}
