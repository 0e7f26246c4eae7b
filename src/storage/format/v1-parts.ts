/**
 * Format 1 stores what many records have in common once, as `shared/<hash>`, and a document names it by that hash.
 * So `{"name":"port","schema":"3fa1…"}` is read back with the one schema object that every such field uses.
 */
import type { Cipher } from '../cipher.js';
import { KEYS } from '../documents.js';
import type { SchemaV1 } from './v1.js';

const isShared = (member: string): boolean => member === 'schema' || member === 'tree';

export class PartWriter {
  /** The text of each shared part that has been named, by document key. */
  readonly parts = new Map<string, string>();
  private readonly names = new WeakMap<object, string>();

  constructor(private readonly cipher: Cipher) {}

  stringify(data: object): string {
    return JSON.stringify(data, (member, value: unknown) =>
      isShared(member) ? this.nameOf(member, value as object) : value,
    );
  }

  /** Adds the document keys of the parts that `data` uses. */
  collect(data: object, used: Set<string>): void {
    visitShared(data, (holder, member) => used.add(KEYS.shared + this.nameOf(member, holder[member] as object)));
  }

  private nameOf(member: string, part: object): string {
    let name = this.names.get(part);
    if (name === undefined) {
      const text = JSON.stringify(member === 'schema' ? flatten(part as SchemaV1) : part);
      this.names.set(part, (name = this.cipher.nameFor(text).slice(0, 24)));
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
    if (isShared(member)) visit(holder, member);
    else if (typeof value === 'object' && value !== null && member !== 'expression') visitShared(value, visit);
  }
}

/** A schema can contain itself, so it is stored as a table in which schemas name each other by row. */
function flatten(root: SchemaV1): object[] {
  const rows = new Map([[root, 0]]);
  const rowOf = (schema: SchemaV1 | undefined): number | undefined => {
    if (schema && !rows.has(schema)) rows.set(schema, rows.size);
    return schema && rows.get(schema);
  };
  const table: object[] = [];
  for (const schema of rows.keys()) {
    const fields = schema.fields?.map((field) => ({ ...field, schema: rowOf(field.schema) }));
    table.push({ ...schema, entry: rowOf(schema.entry), key: rowOf(schema.key), fields });
  }
  return table;
}

function inflate(table: object[]): SchemaV1 {
  const link = (holder: Record<string, unknown>, member: string): void => {
    if (holder[member] !== undefined) holder[member] = table[holder[member] as number];
  };
  for (const row of table as Record<string, unknown>[]) {
    link(row, 'entry');
    link(row, 'key');
    for (const field of (row.fields ?? []) as Record<string, unknown>[]) link(field, 'schema');
  }
  return table[0] as SchemaV1;
}
