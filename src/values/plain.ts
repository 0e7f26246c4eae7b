import { NULL, boolean, float, integer, list, map, string, type Value } from './value.js';

/** A value as ordinary JavaScript data. Integers beyond 2^53 are bigints. */
export type Plain =
  null | boolean | number | bigint | string | readonly Plain[] | { readonly [key: string]: Plain | undefined };

export function toPlain(value: Value | undefined): Plain {
  switch (value?.kind) {
    case 'string':
      return value.text;
    case 'boolean':
      return value.text === 'true';
    case 'float':
      return Number(value.text);
    case 'integer':
      return Number.isSafeInteger(Number(value.text)) ? Number(value.text) : BigInt(value.text);
    case 'list':
      return value.items.map(toPlain);
    case 'map':
      return Object.fromEntries(value.entries.map(([key, child]) => [key, toPlain(child)]));
    default:
      return null;
  }
}

/** As in JSON, `undefined` is left out of a map, and is null in a list. */
export function fromPlain(plain: Plain): Value {
  if (plain === null) return NULL;
  if (typeof plain === 'string') return string(plain);
  if (typeof plain === 'boolean') return boolean(plain);
  if (typeof plain === 'bigint') return integer(plain);
  if (typeof plain === 'number') return Number.isSafeInteger(plain) ? integer(plain) : float(plain);
  if (Array.isArray(plain)) return list(Array.from(plain, (item?: Plain) => fromPlain(item ?? null)));
  return map(
    Object.entries(plain).flatMap(([key, child]) => (child === undefined ? [] : [[key, fromPlain(child)] as const])),
  );
}
