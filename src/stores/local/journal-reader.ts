import fs from 'node:fs';
import { uptime } from 'node:os';
import { newerFormat } from '../newer-format.js';
import { tolerating } from './files.js';
import {
  checksumOf,
  COMMIT_MARK,
  decodeHead,
  decodeHeader,
  FORMAT,
  formatOf,
  HEAD_BYTES,
  HEADER_BYTES,
  type Extent,
  type Header,
  type IndexRow,
} from './journal-format.js';

const WINDOW_BYTES = 256 * 1024;

export interface Commit {
  readonly offset: number;
  readonly end: number;
  /** No extent is a deletion. */
  readonly entries: readonly (readonly [key: string, extent: Extent | undefined])[];
}

let boot: string | undefined;

/** Differs after a restart. Where the kernel names no boot, its time does; a needless difference only excuses more. */
export function currentBoot(): string {
  return (boot ??= checksumOf(
    tolerating(['ENOENT', 'EACCES'], () => fs.readFileSync('/proc/sys/kernel/random/boot_id')) ??
      String(Math.round((Date.now() / 1000 - uptime()) / 60)),
  ));
}

export function commitOf(offset: number, end: number, index: readonly IndexRow[]): Commit {
  let next = offset + HEAD_BYTES;
  const entries = index.map(([key, length, checksum]) => {
    if (length === undefined || checksum === undefined) return [key, undefined] as const;
    next += length;
    return [key, { offset: next - length, length, checksum }] as const;
  });
  return { offset, end, entries };
}

/** Reads a journal as far as it reached when this reader was made, a window at a time. */
export class JournalReader {
  readonly header: Header;
  readonly size: number;
  /** What `commits` had to pass over. */
  readonly problems: string[] = [];
  private readonly rawHeader: Buffer;
  private window: Buffer = Buffer.alloc(0);
  private windowOffset = 0;

  constructor(
    private readonly fd: number,
    private readonly location: string,
  ) {
    // The header is read before the size, so that it never points past it while a writer appends.
    this.rawHeader = this.readAt(0, HEADER_BYTES);
    this.size = fs.fstatSync(fd).size;
    const format = formatOf(this.rawHeader);
    if (format > FORMAT) throw newerFormat(location, format, FORMAT);
    const header = decodeHeader(this.rawHeader);
    if (header === undefined) this.problems.push(this.size === 0 ? 'it is empty' : 'its header is unreadable');
    this.header = header ?? { shown: this.size, settled: this.size, boot: currentBoot() };
  }

  /** The offset from which commits may be missing from the plain files: those of a killed run, or of a power cut. */
  get unshownFrom(): number {
    return this.header.boot === currentBoot() ? this.header.shown : this.header.settled;
  }

  /** The same file as it is now. */
  again(): JournalReader {
    return new JournalReader(this.fd, this.location);
  }

  hasChanged(): boolean {
    const now = this.again();
    return now.size !== this.size || !now.rawHeader.equals(this.rawHeader);
  }

  /** Every whole commit. One that the header does not yet vouch for is whole only if all its texts are. */
  *commits(): Generator<Commit> {
    let offset = HEADER_BYTES;
    while (offset < this.size) {
      const commit = this.commitAt(offset);
      if (offset >= this.header.shown && !commit?.entries.every(([, at]) => !at || this.text(at))) return;
      if (commit === undefined) this.problems.push(`the commit at byte ${offset} is unreadable`);
      else yield commit;
      offset = commit?.end ?? this.nextCommitAfter(offset);
    }
    if (this.size < this.header.shown) this.problems.push(`it is cut short at byte ${this.size}`);
  }

  /** Reads indexes only, because a writer may be blanking texts. */
  *keysChangedFrom(offset: number): Generator<string> {
    for (let commit = this.commitAt(offset); commit !== undefined; commit = this.commitAt(commit.end)) {
      for (const [key] of commit.entries) yield key;
    }
  }

  /** Undefined if the text does not match its checksum. */
  text({ offset, length, checksum }: Extent): Buffer | undefined {
    const bytes = this.bytes(offset, length);
    return checksumOf(bytes) === checksum ? bytes : undefined;
  }

  private commitAt(offset: number): Commit | undefined {
    const head = decodeHead(this.bytes(offset, HEAD_BYTES));
    if (head?.offset !== offset) return undefined;
    const indexOffset = offset + HEAD_BYTES + head.textBytes;
    const end = indexOffset + head.indexBytes;
    if (end > this.size) return undefined;
    const index = this.text({ offset: indexOffset, length: head.indexBytes, checksum: head.indexChecksum });
    return index && commitOf(offset, end, JSON.parse(index.toString()) as IndexRow[]);
  }

  private nextCommitAfter(damaged: number): number {
    for (let offset = damaged + 1; offset < this.size;) {
      const found = this.bytes(offset, HEAD_BYTES * 50).indexOf(COMMIT_MARK);
      if (found >= 0 && this.commitAt(offset + found)) return offset + found;
      offset += found >= 0 ? found + 1 : HEAD_BYTES * 49;
    }
    return this.size;
  }

  private bytes(offset: number, length: number): Buffer {
    if (offset < this.windowOffset || offset + length > this.windowOffset + this.window.length) {
      this.window = this.readAt(offset, Math.max(0, Math.min(Math.max(length, WINDOW_BYTES), this.size - offset)));
      this.windowOffset = offset;
    }
    return this.window.subarray(offset - this.windowOffset, offset - this.windowOffset + length);
  }

  private readAt(offset: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    let filled = 0;
    while (filled < length) {
      const count = fs.readSync(this.fd, bytes, filled, length - filled, offset + filled);
      if (count === 0) break;
      filled += count;
    }
    return bytes.subarray(0, filled);
  }
}

/** Keeps `extents` in file order, so that reading them moves forward only. */
export function applyCommit(extents: Map<string, Extent>, commit: Commit): void {
  for (const [key, extent] of commit.entries) {
    extents.delete(key);
    if (extent !== undefined) extents.set(key, extent);
  }
}

export function describeUnreadable(keys: readonly string[]): string | undefined {
  if (keys.length === 0) return undefined;
  const others = keys.length > 1 ? ` and ${keys.length - 1} more` : '';
  return `the text of '${keys[0]}'${others} is unreadable`;
}
