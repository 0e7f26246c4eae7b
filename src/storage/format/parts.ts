/**
 * Every format stores what many records have in common once, as `shared/<hash>`, and a document names it by that hash.
 * So `{"name":"port","schema":"3fa1…"}` is read back with the one schema object that every such field uses.
 */
import { cached } from '../../support/cached.js';
import type { Schema } from '../../values/schema.js';
import type { Cipher } from '../cipher.js';
import { KEYS } from '../documents.js';

const isShared = (member: string): boolean => member === 'schema' || member === 'tree';

export const partName = (text: string, cipher: Cipher): string => cipher.nameFor(text).slice(0, 24);

export class PartWriter {
  /** The text of each shared part that has been named, by document key. */
  readonly parts = new Map<string, string>();
  private readonly names = new WeakMap<object, string>();

  constructor(private readonly cipher: Cipher) {}

  stringify(data: object): string {
    return JSON.stringify(data, (member, value: unknown) =>
      isShared(member) && value ? this.nameOf(member, value as object) : value,
    );
  }

  /** Adds the document keys of the parts that `data` uses. */
  collect(data: object, used: Set<string>): void {
    visitShared(data, (holder, member) => used.add(KEYS.shared + this.nameOf(member, holder[member] as object)));
  }

  private nameOf(member: string, part: object): string {
    let name = this.names.get(part);
    if (name === undefined) {
      const text = member === 'schema' ? flatten(part as Schema) : JSON.stringify(part);
      this.names.set(part, (name = partName(text, this.cipher)));
      this.parts.set(KEYS.shared + name, text);
    }
    return name;
  }
}

export class PartReader {
  private readonly parts = new Map<string, object>();

  constructor(private readonly readDocument: (key: string) => string) {}

  parse(text: string): object {
    const data = JSON.parse(text) as object;
    visitShared(data, (holder, member) => (holder[member] = this.part(member, holder[member] as string)));
    return data;
  }

  private part(member: string, name: string): object {
    let part = this.parts.get(name);
    if (!part) {
      const data = JSON.parse(this.readDocument(KEYS.shared + name)) as object[];
      this.parts.set(name, (part = member === 'schema' ? inflate(data) : data));
    }
    return part;
  }
}

function visitShared(data: object, visit: (holder: Record<string, unknown>, member: string) => void): void {
  const holder = data as Record<string, unknown>;
  for (const member in holder) {
    const value = holder[member];
    if (value === undefined || value === null) continue;
    if (isShared(member)) visit(holder, member);
    // A value can be large, and holds no shared part.
    else if (typeof value === 'object' && member !== 'value') visitShared(value, visit);
  }
}

/** A schema can contain itself, so it is stored as a table in which schemas name each other by row. */
function flatten(root: Schema): string {
  const rows = new Map([[root, 0]]);
  const rowOf = (schema: Schema | undefined): number | undefined => schema && cached(rows, schema, () => rows.size);
  const table: string[] = [];
  for (const schema of rows.keys()) {
    // Fields get their rows before `entry` and `key`, as in format 1, so that a part keeps its name.
    for (const field of schema.fields ?? []) rowOf(field.schema);
    const row = { ...schema, entry: rowOf(schema.entry), key: rowOf(schema.key) };
    table.push(JSON.stringify(row, (member, value: unknown) => (member === 'schema' ? rowOf(value as Schema) : value)));
  }
  return `[${table.join(',')}]`;
}

function inflate(table: object[]): object {
  const link = (holder: Record<string, unknown>, member: string): void => {
    if (holder[member] !== undefined) holder[member] = table[holder[member] as number];
  };
  for (const row of table as Record<string, unknown>[]) {
    visitShared(row, link);
    link(row, 'entry');
    link(row, 'key');
  }
  return table[0]!;
}
