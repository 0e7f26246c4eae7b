import type { Schema } from '../../values/schema.js';
import type { Cipher } from '../cipher.js';
import { KEYS } from '../documents.js';

/** The members that many records have in common, and that are therefore stored once, by content. */
const isShared = (key: string): boolean => key === 'schema' || key === 'tree';

/** Turns records, revisions and runs into JSON and back. */
export class Codec {
  /** The text of each shared part that has been encoded, by document key. */
  readonly parts = new Map<string, string>();
  private readonly keys = new WeakMap<object, string>();
  private readonly decoded = new Map<string, object>();

  constructor(
    private readonly cipher: Cipher,
    private readonly readPart: (key: string) => string,
  ) {}

  encode(data: object): string {
    return JSON.stringify(data, (member, value: unknown) =>
      isShared(member) ? this.keyOf(member, value as object) : value,
    );
  }

  decode<Data extends object>(text: string): Data {
    const data = JSON.parse(text) as Data;
    visitShared(data, (holder, member) => (holder[member] = this.part(member, holder[member] as string)));
    return data;
  }

  /** Adds the document keys of the parts that `data` uses. */
  collect(data: object, used: Set<string>): void {
    visitShared(data, (holder, member) => used.add(KEYS.shared + this.keyOf(member, holder[member] as object)));
  }

  private keyOf(member: string, part: object): string {
    let key = this.keys.get(part);
    if (key === undefined) {
      const text = JSON.stringify(member === 'schema' ? flatten(part as Schema) : part);
      this.keys.set(part, (key = this.cipher.nameFor(text).slice(0, 24)));
      this.parts.set(KEYS.shared + key, text);
    }
    return key;
  }

  private part(member: string, key: string): object {
    let part = this.decoded.get(key);
    if (!part) {
      const data = JSON.parse(this.readPart(KEYS.shared + key)) as object[];
      this.decoded.set(key, (part = member === 'schema' ? inflate(data) : data));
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
function flatten(root: Schema): object[] {
  const rows = new Map([[root, 0]]);
  const rowOf = (schema: Schema | undefined): number | undefined => {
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

function inflate(table: object[]): Schema {
  const link = (holder: Record<string, unknown>, member: string): void => {
    if (holder[member] !== undefined) holder[member] = table[holder[member] as number];
  };
  for (const row of table as Record<string, unknown>[]) {
    link(row, 'entry');
    link(row, 'key');
    for (const field of (row.fields ?? []) as Record<string, unknown>[]) link(field, 'schema');
  }
  return table[0] as Schema;
}
