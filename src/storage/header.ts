import { randomUUID } from 'node:crypto';
import { randomId } from './cipher.js';
import type { Header } from './documents.js';
import { FORMAT } from './format/encoder.js';

const TRAIL_LENGTH = 100;

export const newHeader = (): Header => ({
  format: FORMAT,
  lineage: randomUUID(),
  version: randomId(),
  trail: [randomId()],
});

/** The header with which a writer starts: in the newest format, and with that writer on its trail. */
export function headerForWriter(stored: Header | undefined, encryption: Header['encryption']): Header {
  const trail = [...(stored?.trail ?? []).slice(1 - TRAIL_LENGTH), randomId()];
  return { ...newHeader(), ...stored, format: FORMAT, trail, encryption };
}
