/**
 * Stores hold UTF-8. Documents are JSON, which escapes half a surrogate pair, so none is lost.
 * Format 1 stored a key or text that had such a half unescaped as this byte and then UTF-16.
 */
const UTF16_MARK = 0xff;

export function decodeText(bytes: Buffer): string {
  return bytes[0] === UTF16_MARK ? bytes.toString('utf16le', 1) : bytes.toString();
}

/** The bytes that name a document's row or file. An id that format 1 stored as UTF-16 must still find its own. */
export function keyBytes(key: string): Buffer {
  return key.isWellFormed() ? Buffer.from(key) : Buffer.concat([Buffer.of(UTF16_MARK), Buffer.from(key, 'utf16le')]);
}
