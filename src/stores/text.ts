const LONE_SURROGATE = /\p{Surrogate}/u;
/** No UTF-8 text starts with this byte. */
const UTF16_MARK = 0xff;

export function fitsUtf8(text: string): boolean {
  return !LONE_SURROGATE.test(text);
}

/** UTF-8, unless that would lose half a surrogate pair. */
export function encodeText(text: string): Buffer {
  return fitsUtf8(text) ? Buffer.from(text) : Buffer.concat([Buffer.of(UTF16_MARK), Buffer.from(text, 'utf16le')]);
}

export function decodeText(bytes: Buffer): string {
  return bytes[0] === UTF16_MARK ? bytes.toString('utf16le', 1) : bytes.toString();
}
