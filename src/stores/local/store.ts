import fs from 'node:fs';
import { join } from 'node:path';
import type { LockHolder, Snapshot, StateStore, StoreWriter } from '../../storage/store.js';
import { isBlobName } from '../blob-names.js';
import { waitForLock } from '../locking.js';
import { explained, ifPresent } from './files.js';
import { BLOBS, Folder } from './layout.js';
import { findHolder, tryLock } from './lock.js';
import { readFolder } from './read.js';
import { LocalWriter } from './writer.js';

/** The state in a folder such as `.opera`. docs/stores.md describes its files. */
export class LocalStore implements StateStore {
  readonly folder: string;
  private readonly files: Folder;
  private writer: StoreWriter | undefined;

  constructor(readonly location: string) {
    this.files = new Folder(location);
    this.folder = this.files.root;
  }

  read(): Promise<Snapshot> {
    return this.explaining('read', () => readFolder(this.files));
  }

  async readBlob(name: string): Promise<Uint8Array | undefined> {
    if (!isBlobName(name)) return undefined;
    return this.explaining('read', () => ifPresent(() => fs.readFileSync(this.files.path(join(BLOBS, name)))));
  }

  holder(): Promise<LockHolder | undefined> {
    return this.explaining('read', () => findHolder(this.files));
  }

  lock(holder: LockHolder, waitSeconds: number, signal?: AbortSignal): Promise<StoreWriter> {
    return this.explaining('lock', async () => {
      const lock = await waitForLock(this.location, () => tryLock(this.files, holder), waitSeconds, signal);
      const writer = new LocalWriter(this.files, lock);
      try {
        writer.recover();
      } catch (thrown) {
        await writer.release();
        throw thrown;
      }
      return (this.writer = writer);
    });
  }

  async close(): Promise<void> {
    await this.writer?.release();
  }

  private async explaining<T>(verb: 'read' | 'lock', work: () => T | Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (thrown) {
      throw explained(thrown, verb, this.files);
    }
  }
}
