/** Marks travel with a value and take no part in equality. */
export interface Marks {
  /** Masked wherever it is shown. On a list or map it covers everything inside. */
  readonly sensitive?: true;
  /** A scalar written wholly in the template: the only kind of text that Ansible may expand. */
  readonly authored?: true;
  /** Filled in from a data type's default, not assigned. */
  readonly defaulted?: true;
  /** A scalar that stands in for an ephemeral input, or for what is computed from one. */
  readonly ephemeral?: true;
}

/**
 * Scalars hold text, so `1.0` and integers beyond 2^53 keep their form. Numbers are spelt as in JSON
 * (or `Infinity`, `-Infinity`, `NaN`), and a float always has a point or an exponent.
 * Versions, timestamps and scalar units are strings; their `Schema` gives them meaning.
 */
export interface Scalar extends Marks {
  readonly kind: 'string' | 'integer' | 'float' | 'boolean';
  readonly text: string;
}

export interface ListValue extends Marks {
  readonly kind: 'list';
  readonly items: readonly Value[];
}

export interface MapValue extends Marks {
  readonly kind: 'map';
  readonly entries: Entries;
  /** Its keys that are whole numbers were written as such, and reach a playbook so. Like a mark, it takes no part in equality. */
  readonly integerKeys?: true;
}

/** Plain JSON data, stored as it is. `unknown` appears only in plans. An unset value is `undefined`. */
export type Value =
  Scalar | ListValue | MapValue | (Marks & { readonly kind: 'null' }) | (Marks & { readonly kind: 'unknown' });

/** Pairs, because objects reorder numeric keys and treat `__proto__` specially. */
export type Entries<Item = Value> = readonly (readonly [string, Item])[];

/** Map keys and list indexes. */
export type Path = readonly (string | number)[];

export const NULL: Value = { kind: 'null' };
export const UNKNOWN: Value = { kind: 'unknown' };

export const string = (text: string): Scalar => ({ kind: 'string', text });
export const integer = (value: number | bigint): Scalar => ({ kind: 'integer', text: BigInt(value).toString() });
export const boolean = (value: boolean): Scalar => ({ kind: 'boolean', text: String(value) });
export const list = (items: readonly Value[]): ListValue => ({ kind: 'list', items });
export const map = (entries: Entries): MapValue => ({ kind: 'map', entries });

export function float(value: number): Scalar {
  const text = String(value);
  return { kind: 'float', text: /^-?\d+$/.test(text) ? `${text}.0` : text };
}

export function isScalar(value: Value | undefined): value is Scalar {
  return value !== undefined && 'text' in value;
}

export function entry<Item>(entries: Entries<Item>, key: string): Item | undefined {
  return entries.find(([name]) => name === key)?.[1];
}

export function children(value: Value): readonly Value[] {
  if (value.kind === 'list') return value.items;
  return value.kind === 'map' ? value.entries.map(([, child]) => child) : [];
}

export function contains(value: Value | undefined, test: (part: Value) => boolean): boolean {
  return value !== undefined && (test(value) || children(value).some((child) => contains(child, test)));
}

export const hasUnknown = (value: Value | undefined): boolean => contains(value, (part) => part.kind === 'unknown');
export const hasSensitive = (value: Value | undefined): boolean => contains(value, (part) => part.sensitive === true);

export function markSensitive(value: Value): Value {
  return value.sensitive ? value : { ...value, sensitive: true };
}

export function mapChildren(value: Value, change: (child: Value, step: string | number) => Value): Value {
  if (value.kind === 'list') return { ...value, items: value.items.map(change) };
  if (value.kind !== 'map') return value;
  return { ...value, entries: value.entries.map(([key, child]) => [key, change(child, key)]) };
}

/** Rebuilds a value from its leaves up. */
export function transform(value: Value, change: (part: Value) => Value): Value {
  if (value.kind === 'list') return change({ ...value, items: value.items.map((item) => transform(item, change)) });
  if (value.kind !== 'map') return change(value);
  return change({ ...value, entries: value.entries.map(([key, child]) => [key, transform(child, change)]) });
}

/** The part of a value at a path. A part of a secret is a secret, and a part of an unknown is unknown. */
export function valueAt(value: Value | undefined, path: Path): Value | undefined {
  let part = value;
  for (const step of path) {
    if (part === undefined || part.kind === 'unknown') return part;
    const child =
      part.kind === 'list'
        ? part.items[Number(step)]
        : part.kind === 'map'
          ? entry(part.entries, String(step))
          : undefined;
    part = child && part.sensitive ? markSensitive(child) : child;
  }
  return part;
}

/** A copy with the part at a path replaced, or removed when `part` is unset. Missing parents are made. */
export function withValueAt(value: Value | undefined, path: Path, part: Value | undefined): Value | undefined {
  const [step, ...rest] = path;
  if (step === undefined) return part;
  if (part === undefined && valueAt(value, path) === undefined) return value;
  if (value?.kind === 'list' || (value?.kind !== 'map' && typeof step === 'number')) {
    const parent = value?.kind === 'list' ? value : list([]);
    const child = withValueAt(parent.items[Number(step)], rest, part);
    return { ...parent, items: parent.items.toSpliced(Number(step), 1, ...(child ? [child] : [])) };
  }
  const parent = value?.kind === 'map' ? value : map([]);
  const key = String(step);
  const child = withValueAt(entry(parent.entries, key), rest, part);
  const index = parent.entries.findIndex(([name]) => name === key);
  const replacement: Entries = child ? [[key, child]] : [];
  return { ...parent, entries: parent.entries.toSpliced(index < 0 ? Infinity : index, 1, ...replacement) };
}

/** `a.b[0].c`. A key that could be misread is quoted: `labels["example.org/build"]`. */
export function formatPath(path: Path): string {
  const format = (step: string | number, index: number): string => {
    if (typeof step === 'number') return `[${step}]`;
    if (index === 0) return step;
    return /[.,"[\]]|^\s|\s$|^$/.test(step) ? `[${JSON.stringify(step)}]` : `.${step}`;
  };
  return path.map(format).join('');
}

export function isEmpty(value: Value | undefined): boolean {
  if (value === undefined || value.kind === 'null') return true;
  return (value.kind === 'list' || value.kind === 'map') && children(value).length === 0;
}
