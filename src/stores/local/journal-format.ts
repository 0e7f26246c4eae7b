/**
 * A journal is a header line and then commits; the first few are a snapshot of all documents.
 * A commit is a head line, its documents' texts, and an index of their keys, lengths and checksums.
 * Each text has a checksum of its own, so a superseded one can be blanked without rewriting the file.
 */
import { sha256 } from '../../support/sha256.js';

export const FORMAT = 1;

/** Rewritten in place. It fits one disk sector, so a power cut leaves the old header or the new. */
export interface Header {
  /** The commits before this offset are on disk, and their plain files have been written. */
  readonly shown: number;
  /** Before this offset the plain files are on disk too, and what the commits superseded is blanked. */
  readonly settled: number;
  /** The boot of the machine during which the plain files between the two were written. */
  readonly boot: string;
}

export interface CommitHead {
  readonly offset: number;
  readonly textBytes: number;
  readonly indexBytes: number;
  readonly indexChecksum: string;
}

/** A key alone is a deletion. */
export type IndexRow = readonly [key: string] | readonly [key: string, length: number, checksum: string];

/** Where a document's text is. */
export interface Extent {
  readonly offset: number;
  readonly length: number;
  readonly checksum: string;
}

export const COMMIT_MARK = 'commit ';

export function checksumOf(content: Uint8Array | string): string {
  return sha256(content, 'base64url').slice(0, 16);
}

function fixedWidth(offset: number): string {
  return String(offset).padStart(15, '0');
}

export function encodeHeader({ shown, settled, boot }: Header): Buffer {
  const fields = `opera-state ${FORMAT} ${fixedWidth(shown)} ${fixedWidth(settled)} ${boot}`;
  return Buffer.from(`${fields} ${checksumOf(fields)}\n`);
}

export function decodeHeader(bytes: Buffer): Header | undefined {
  const [, , shown, settled, boot = ''] = bytes.toString('latin1').split(' ');
  const header = { shown: Number(shown), settled: Number(settled), boot };
  return encodeHeader(header).equals(bytes) ? header : undefined;
}

/** Every format starts its header in this way. */
export function formatOf(header: Buffer): number {
  return Number(/^opera-state (\d+)\s/.exec(header.toString('latin1'))?.[1] ?? FORMAT);
}

export function encodeHead({ offset, textBytes, indexBytes, indexChecksum }: CommitHead): Buffer {
  return Buffer.from(`${COMMIT_MARK}${[offset, textBytes, indexBytes].map(fixedWidth).join(' ')} ${indexChecksum}\n`);
}

export function decodeHead(bytes: Buffer): CommitHead | undefined {
  const match = /^commit (\d{15}) (\d{15}) (\d{15}) (\S{16})\n$/.exec(bytes.toString('latin1'));
  if (match === null) return undefined;
  const [, offset, textBytes, indexBytes, indexChecksum] = match;
  return {
    offset: Number(offset),
    textBytes: Number(textBytes),
    indexBytes: Number(indexBytes),
    indexChecksum: indexChecksum!,
  };
}

export const HEADER_BYTES = encodeHeader({ shown: 0, settled: 0, boot: checksumOf('') }).length;
export const HEAD_BYTES = encodeHead({ offset: 0, textBytes: 0, indexBytes: 0, indexChecksum: checksumOf('') }).length;
