import type { Binding } from './topology.js';

// A node's id is `<template>_<index>`. Inside a substituted node it follows that node's id: `shop_0/db_1`.
// A relationship's id is `<source>--<target>`, with `--2` and so on for further ones between the same two.

/** `base` is the template's name, after the prefix of its topology. */
export function instanceId(base: string, index: number): string {
  return `${base}_${index}`;
}

/** Unset for a text that does not end in an index. */
export function parseInstanceId(id: string): { readonly base: string; readonly index: number } | undefined {
  const [, base, index] = /^(.*)_(\d+)$/s.exec(id) ?? [];
  return base === undefined ? undefined : { base, index: Number(index) };
}

/** What the ids inside a substituted node start with. */
export function innerPrefix(outerId: string): string {
  return `${outerId}/`;
}

/** The id itself, and the ids of the substituted nodes around it, outermost first. */
export function enclosingIds(id: string): string[] {
  return [id, ...[...id.matchAll(/(?<=_\d+)\//g)].map(({ index }) => id.slice(0, index))];
}

/** `renames` maps old names of templates to new ones, in the topology whose ids start with `prefix`. */
export function renameInstance(id: string, prefix: string, renames: ReadonlyMap<string, string>): string {
  const [, name = '', rest] = (id.startsWith(prefix) && /^(.*?)(_\d+(?:\/.*)?)$/s.exec(id.slice(prefix.length))) || [];
  return renames.has(name) ? `${prefix}${renames.get(name)}${rest}` : id;
}

/** The first id for a relationship between two instances that is not `taken`. */
export function relationshipId(source: string, target: string, taken?: ReadonlySet<string | undefined>): string {
  const plain = `${source}--${target}`;
  let id = plain;
  for (let number = 2; taken?.has(id); number++) id = `${plain}--${number}`;
  return id;
}

/** A binding between other ends, whose id keeps its number. */
export function withEnds(binding: Binding, source: string, target: string): Binding {
  const number = binding.id.slice(relationshipId(binding.source, binding.target).length);
  return { ...binding, id: relationshipId(source, target) + number, source, target };
}

/** Each item whose id an earlier one has, with that one. A template's name may hold `--` or `/`, so ids can clash. */
export function findClashes<Item extends { readonly id: string }>(items: Iterable<Item>): [Item, Item][] {
  const byId = new Map<string, Item>();
  const clashes: [Item, Item][] = [];
  for (const item of items) {
    const earlier = byId.get(item.id);
    if (earlier) clashes.push([item, earlier]);
    byId.set(item.id, item);
  }
  return clashes;
}

// A generation that is set aside has a key of its own: `app_0@1`, or `front_0--app_0@1.2` with those of both ends.

export function asideKey(id: string, ...generations: number[]): string {
  return `${id}@${generations.join('.')}`;
}

/** The instance that a record's key belongs to. */
export function idOfKey(key: string): string {
  return key.includes('@') ? key.replace(/@\d+(\.\d+)?$/, '') : key;
}

export const isSetAside = (key: string): boolean => idOfKey(key) !== key;
