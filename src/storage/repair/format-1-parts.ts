import { testedClauseOf } from '../../functions/constraints.js';
import type { Schema } from '../../values/schema.js';
import type { Cipher } from '../cipher.js';
import { KEYS } from '../documents.js';
import { partName } from '../format/parts.js';

/**
 * Shared parts as format 1 spelt them, by document key. Its records name a part by the hash of that text, which
 * differs from today's in a schema's constraints.
 */
export function partsInFormat1(texts: Iterable<string>, cipher: Cipher): Map<string, string> {
  const parts = new Map<string, string>();
  for (const text of texts) {
    const rows = JSON.parse(text) as Pick<Schema, 'constraints'>[];
    const old = JSON.stringify(rows.map((row) => ({ ...row, constraints: row.constraints?.map(testedClauseOf) })));
    parts.set(KEYS.shared + partName(old, cipher), old);
  }
  return parts;
}
