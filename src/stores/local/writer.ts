import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { refusal } from '../../diagnostics/diagnostic.js';
import { withChanges, type Changes, type Documents, type StoreWriter } from '../../storage/store.js';
import { checkBlobName, isBlobName } from '../blob-names.js';
import { writerReleased } from '../locking.js';
import { backUp, discard } from './backup.js';
import { showCsar } from './csar.js';
import {
  PRIVATE_FILE,
  PRIVATE_FOLDER,
  Staging,
  closeToOthers,
  explained,
  flush,
  makeFolder,
  namesIn,
  remove,
  tolerating,
  writePrivate,
} from './files.js';
import { JournalWriter, damagedJournal, writeSnapshot } from './journal-writer.js';
import { BACKUPS, BLOBS, CSARS, GIT_ATTRIBUTES, INSTANCES, plainFileOf, type Folder } from './layout.js';
import type { FolderLock } from './lock.js';
import { flushPlainFiles, mendPlainFiles, readXOperaFiles, showPlainFiles, stagePlainFiles } from './plain-files.js';
import { JOURNAL_MISSING, onceHadJournal, readFolder } from './read.js';

/** How much waste a journal may carry before it is compacted: between runs, and during one. */
const WASTE_AT_REST = 64 * 1024;
const WASTE_IN_RUN = 64 * 1024 * 1024;

export class LocalWriter implements StoreWriter {
  private readonly losing = new AbortController();
  readonly lost: AbortSignal = this.losing.signal;
  private readonly staging: Staging;
  private journal: JournalWriter | undefined;
  private isPrivate = false;
  private hasGitAttributes = false;
  private blobsChanged = false;
  private isReleased = false;

  constructor(
    private readonly folder: Folder,
    private readonly lock: FolderLock,
  ) {
    this.staging = new Staging(folder);
  }

  /** Finishes what a dead writer left. */
  recover(): void {
    this.openJournal();
    if (this.journal === undefined || this.journal.problem !== undefined) return;
    this.journal.dropTornTail();
    // A blob that the dead writer named may not be on disk under that name.
    this.blobsChanged = true;
    if (!this.journal.isSettled) this.catchUp(this.journal);
  }

  commit(changes: Changes): Promise<void> {
    return this.writing(() => {
      const journal = this.soundJournal();
      if (journal.isWasteful(WASTE_IN_RUN)) this.settle(journal);
      this.append(this.soundJournal(), changes);
    });
  }

  writeBlob(name: string, content: Uint8Array): Promise<void> {
    return this.writing(() => {
      checkBlobName(name);
      this.soundJournal();
      const staged = this.staging.newPath();
      writePrivate(staged, content);
      flush(staged);
      makeFolder(this.folder.path(BLOBS));
      fs.renameSync(staged, this.folder.path(join(BLOBS, name)));
      this.blobsChanged = true;
    });
  }

  async listBlobs(): Promise<string[]> {
    try {
      return namesIn(this.folder.path(BLOBS)).filter(isBlobName);
    } catch (thrown) {
      throw explained(thrown, 'read', this.folder);
    }
  }

  deleteBlobs(names: readonly string[]): Promise<void> {
    return this.writing(() => {
      for (const name of names.filter(isBlobName)) remove(this.folder.path(join(BLOBS, name)));
    });
  }

  backup(): Promise<string> {
    return this.writing(() => {
      // Backups in a folder without a journal would make it look damaged.
      if (this.journal === undefined && !onceHadJournal(this.folder)) this.soundJournal();
      return this.folder.display(backUp(this.folder, this.staging));
    });
  }

  deleteBackups(): Promise<void> {
    return this.writing(() => discard(this.folder.path(BACKUPS), this.staging));
  }

  repair(changes: Changes = new Map()): Promise<void> {
    return this.writing(() => {
      const { documents, damage } = readFolder(this.folder);
      if (damage.length === 0 && changes.size === 0) return;
      mendPlainFiles(this.folder, this.staging, new Map([...documents, ...changes]));
      this.startJournal(withChanges(documents, changes));
    });
  }

  showCsar(files: ReadonlyMap<string, Uint8Array>): Promise<void> {
    return this.writing(() => showCsar(this.folder, this.staging, files));
  }

  async release(): Promise<void> {
    if (this.isReleased) return;
    this.isReleased = true;
    this.losing.abort(writerReleased(this.folder.location));
    try {
      try {
        if (!this.lock.isHeld()) return;
        this.staging.clear();
        if (this.journal?.isSettled === false && this.journal.problem === undefined) this.settle(this.journal);
        this.staging.clear();
      } finally {
        this.journal?.close();
        this.lock.release();
      }
    } catch (thrown) {
      throw explained(thrown, 'write', this.folder);
    }
  }

  private async writing<T>(write: () => T): Promise<T> {
    if (!this.lost.aborted && !this.lock.isHeld()) {
      const message = `The lock on the state in ${this.folder.location} was removed during this run.`;
      this.losing.abort(refusal('lock-lost', message, 'Find out what removed it, then resume.'));
    }
    this.lost.throwIfAborted();
    try {
      if (!this.isPrivate) closeToOthers(this.folder.root, PRIVATE_FOLDER);
      this.isPrivate = true;
      return write();
    } catch (thrown) {
      this.orLose(() => this.staging.clear());
      throw explained(thrown, 'write', this.folder);
    }
  }

  private append(journal: JournalWriter, changes: Changes): void {
    const changed = [...changes].filter((change) => !journal.holds(change));
    if (this.blobsChanged) flush(this.folder.path(BLOBS));
    this.blobsChanged = false;
    if (changed.length === 0) return;
    const files = stagePlainFiles(this.staging, changed);
    try {
      journal.append(changed);
    } catch (thrown) {
      this.orLose(() => journal.dropTornTail());
      throw thrown;
    }
    // The commit stands whatever happens now. If its files cannot be shown, `release` tries again and reports.
    this.orLose(() => {
      showPlainFiles(this.folder, files);
      journal.markShown();
    });
  }

  /** Runs a step without which this writer cannot go on. */
  private orLose(step: () => void): void {
    try {
      step();
    } catch (thrown) {
      this.losing.abort(explained(thrown, 'write', this.folder));
    }
  }

  /** The journal to write to. A folder that has never had one is taken over with the files that it holds. */
  private soundJournal(): JournalWriter {
    if (this.journal === undefined && onceHadJournal(this.folder)) throw damagedJournal(this.folder, JOURNAL_MISSING);
    const journal = this.journal ?? this.startJournal(readXOperaFiles(this.folder));
    if (journal.problem !== undefined) throw damagedJournal(this.folder, journal.problem);
    const attributes = this.folder.path(GIT_ATTRIBUTES.name);
    if (!this.hasGitAttributes && !fs.existsSync(attributes)) {
      const staged = this.staging.newPath();
      writePrivate(staged, Buffer.from(GIT_ATTRIBUTES.text));
      fs.renameSync(staged, attributes);
    }
    this.hasGitAttributes = true;
    return journal;
  }

  private startJournal(documents: Documents): JournalWriter {
    for (const name of [INSTANCES, CSARS]) closeToOthers(this.folder.path(name), PRIVATE_FOLDER);
    for (const key of documents.keys()) {
      const name = plainFileOf(key);
      if (name !== undefined) closeToOthers(this.folder.path(name), PRIVATE_FILE);
    }
    flushPlainFiles(this.folder, documents.keys());
    try {
      writeSnapshot(this.folder, this.staging, documents);
    } finally {
      this.openJournal();
    }
    makeFolder(this.folder.path(BLOBS));
    tolerating(['EACCES'], () => flush(dirname(this.folder.root)));
    return this.journal!;
  }

  private openJournal(): void {
    this.journal?.close();
    this.journal = undefined;
    this.journal = JournalWriter.open(this.folder);
  }

  private catchUp(journal: JournalWriter): void {
    mendPlainFiles(this.folder, this.staging, journal.documents(journal.unshown));
    journal.markShown();
  }

  /** Brings the plain files to disk and rids the journal of superseded texts. */
  private settle(journal: JournalWriter): void {
    this.catchUp(journal);
    flushPlainFiles(this.folder, journal.unsettled);
    if (journal.isWasteful(WASTE_AT_REST) || journal.isMostlyLastCommit) {
      try {
        writeSnapshot(this.folder, this.staging, journal.documents());
      } catch {
        // Compacting needs space and sound texts. Blanking needs neither.
        this.staging.clear();
      }
      if (journal.wasReplaced()) return this.openJournal();
    }
    journal.settle();
  }
}
