import fs from 'node:fs';
import { refusal, type OperaError } from '../../diagnostics/diagnostic.js';
import { decodeText } from '../text.js';
import { flush, ifPresent, wasReplaced, withFile, writeAt, type Staging } from './files.js';
import {
  checksumOf,
  encodeHead,
  encodeHeader,
  HEAD_BYTES,
  HEADER_BYTES,
  type Extent,
  type Header,
  type IndexRow,
} from './journal-format.js';
import {
  applyCommit,
  commitOf,
  currentBoot,
  describeUnreadable,
  JournalReader,
  type Commit,
} from './journal-reader.js';
import { JOURNAL, type Folder } from './layout.js';

const BATCH_BYTES = 256 * 1024;
/** About what an index row takes besides its key. */
const ROW_BYTES = 30;
const SNAPSHOT_SHARE = 1 / 64;

export type Change = readonly [key: string, text: string | null];

export function damagedJournal(folder: Folder, problem: string): OperaError {
  return refusal('state-damaged', `${folder.display(JOURNAL)} is damaged: ${problem}.`, "Run 'opera state repair'.");
}

/** Atomically replaces the journal with a snapshot of documents whose plain files are already on disk. */
export function writeSnapshot(folder: Folder, staging: Staging, documents: Iterable<Change>): void {
  const path = staging.newPath();
  withFile(path, 'w', (fd) => {
    let end = HEADER_BYTES;
    for (const part of inParts(documents)) end = writeCommit(fd, end, part).end;
    writeAt(fd, encodeHeader({ shown: end, settled: end, boot: currentBoot() }), 0);
    fs.fdatasyncSync(fd);
  });
  fs.renameSync(path, folder.path(JOURNAL));
  flush(folder.root);
}

/** A commit is unreadable without its last bytes, so none may hold more than a small share of a snapshot. */
function* inParts(documents: Iterable<Change>): Generator<Change[]> {
  let part: Change[] = [];
  let [partLength, length] = [0, 0];
  for (const document of documents) {
    part.push(document);
    partLength += ROW_BYTES + (document[1]?.length ?? 0);
    if (partLength < length * SNAPSHOT_SHARE) continue;
    yield part;
    [part, partLength, length] = [[], 0, length + partLength];
  }
  if (part.length > 0) yield part;
}

function writeCommit(fd: number, offset: number, changes: Iterable<Change>): Commit {
  const rows: IndexRow[] = [];
  let batch: Buffer[] = [];
  let written = offset + HEAD_BYTES;
  let end = written;
  const writeBatch = (): void => {
    writeAt(fd, Buffer.concat(batch), written);
    [batch, written] = [[], end];
  };
  for (const [key, text] of changes) {
    const bytes = Buffer.from(text ?? '');
    rows.push(text === null ? [key] : [key, bytes.length, checksumOf(bytes)]);
    batch.push(bytes);
    end += bytes.length;
    if (end - written >= BATCH_BYTES) writeBatch();
  }
  const index = Buffer.from(`\n${JSON.stringify(rows)}\n`);
  batch.push(index);
  writeBatch();
  const textBytes = end - offset - HEAD_BYTES;
  writeAt(fd, encodeHead({ offset, textBytes, indexBytes: index.length, indexChecksum: checksumOf(index) }), offset);
  return commitOf(offset, end + index.length, rows);
}

/** The lock holder's side of a journal. It remembers where documents are, not their texts. */
export class JournalWriter {
  /** The first sign of damage in the journal's structure, or in a text that is yet to be shown. */
  readonly problem: string | undefined;
  /** Keys whose plain files may not show the last commit. */
  readonly unshown = new Set<string>();
  /** Keys whose plain files may not be on disk. */
  readonly unsettled = new Set<string>();
  private readonly extents = new Map<string, Extent>();
  private superseded: Extent[] = [];
  private header: Header;
  private end = HEADER_BYTES;
  private lastCommit = HEADER_BYTES;
  private liveBytes = 0;

  static open(folder: Folder): JournalWriter | undefined {
    const fd = ifPresent(() => fs.openSync(folder.path(JOURNAL), 'r+'));
    if (fd === undefined) return undefined;
    try {
      return new JournalWriter(fd, folder);
    } catch (thrown) {
      fs.closeSync(fd);
      throw thrown;
    }
  }

  private constructor(
    private readonly fd: number,
    private readonly folder: Folder,
  ) {
    const reader = new JournalReader(fd, folder.location);
    this.header = reader.header;
    for (const commit of reader.commits()) this.remember(commit, commit.offset >= reader.unshownFrom);
    const unreadable = [...this.unshown].filter((key) => this.extents.has(key) && !reader.text(this.extents.get(key)!));
    this.problem = reader.problems[0] ?? describeUnreadable(unreadable);
  }

  get isSettled(): boolean {
    return this.header.settled === this.end;
  }

  /** Whether superseded commits take up more than the documents do, by a margin. */
  isWasteful(marginBytes: number): boolean {
    return this.end > 2 * this.liveBytes + marginBytes;
  }

  /** Whether losing the file's last byte would lose most of it. */
  get isMostlyLastCommit(): boolean {
    return this.end > 2 * this.lastCommit;
  }

  holds([key, text]: Change): boolean {
    const extent = this.extents.get(key);
    if (extent === undefined || text === null) return extent === undefined && text === null;
    return checksumOf(text) === extent.checksum;
  }

  /** The last commit's text for each of `keys`. */
  *documents(keys: Iterable<string> = this.extents.keys()): Generator<Change> {
    const reader = new JournalReader(this.fd, this.folder.location);
    for (const key of keys) {
      const extent = this.extents.get(key);
      const bytes = extent && reader.text(extent);
      if (extent && !bytes) throw damagedJournal(this.folder, describeUnreadable([key])!);
      yield [key, bytes ? decodeText(bytes) : null];
    }
  }

  /** After a failure, call `dropTornTail`. */
  append(changes: readonly Change[]): void {
    const commit = writeCommit(this.fd, this.end, changes);
    fs.fdatasyncSync(this.fd);
    this.remember(commit, true);
  }

  dropTornTail(): void {
    if (fs.fstatSync(this.fd).size > this.end) fs.ftruncateSync(this.fd, this.end);
    else if (this.isSettled) return;
    // This also flushes a whole commit whose writer was killed before it could.
    fs.fdatasyncSync(this.fd);
  }

  /** Reaches the disk with the next flush; until then the plain files are merely checked less. */
  markShown(): void {
    this.writeHeader(this.header.settled);
    this.unshown.clear();
  }

  /** Blanks superseded texts. The plain files must be shown and on disk. */
  settle(): void {
    if (this.superseded.length > 0) {
      // A commit with a blanked text would pass for a torn one, unless the header on disk vouches for it.
      fs.fdatasyncSync(this.fd);
      for (const { offset, length } of this.superseded) writeAt(this.fd, Buffer.alloc(length, ' '), offset);
      fs.fdatasyncSync(this.fd);
    }
    this.writeHeader(this.end);
    fs.fdatasyncSync(this.fd);
    this.superseded = [];
    this.unsettled.clear();
  }

  wasReplaced(): boolean {
    return wasReplaced(this.folder.path(JOURNAL), this.fd);
  }

  close(): void {
    fs.closeSync(this.fd);
  }

  private writeHeader(settled: number): void {
    this.header = { shown: this.end, settled, boot: currentBoot() };
    writeAt(this.fd, encodeHeader(this.header), 0);
  }

  private remember(commit: Commit, isUnshown: boolean): void {
    const isUnsettled = commit.offset >= this.header.settled;
    for (const [key, extent] of commit.entries) {
      const old = this.extents.get(key);
      if (old) this.liveBytes -= key.length + ROW_BYTES + old.length;
      if (extent) this.liveBytes += key.length + ROW_BYTES + extent.length;
      if (old && isUnsettled) this.superseded.push(old);
      if (isUnsettled) this.unsettled.add(key);
      if (isUnshown) this.unshown.add(key);
    }
    applyCommit(this.extents, commit);
    [this.lastCommit, this.end] = [commit.offset, commit.end];
  }
}
