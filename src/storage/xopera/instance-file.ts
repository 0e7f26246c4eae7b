import { isSetAside } from '../../model/instance-id.js';
import type { Field } from '../../model/topology.js';
import { isUnproven } from '../../records/generations.js';
import { isBegun, isExternal, shownState, type InstanceRecord } from '../../records/record.js';
import { attributeValue } from '../../records/reported.js';
import { mask } from '../../secrets/known-secrets.js';
import { formatJson } from '../../values/json.js';
import { sameValue } from '../../values/meaning.js';
import { ANY, type Schema } from '../../values/schema.js';
import { hasStandIn } from '../../values/stand-in.js';
import { NULL, boolean, map, string, type Value } from '../../values/value.js';
import { KEYS, type Recipe } from '../documents.js';

export interface ShownAttribute {
  readonly name: string;
  readonly value: Value | undefined;
  readonly schema: Schema;
}

/** Stands for a secret in xOpera's files under a passphrase. No string, so that it is never taken for the secret. */
const ENCRYPTED = map([['encrypted', boolean(true)]]);

export function withoutSecrets(value: Value): Value {
  return mask(value, ENCRYPTED);
}

/** Whether a value in an encrypted state's files stands for a secret. */
export const isWithheld = (value: Value): boolean => value.kind === 'map' && sameValue(value, ENCRYPTED, ANY);

/** xOpera's files that show a revision. */
export function revisionFiles({ rootFile, inputs }: Recipe, encrypted: boolean): [key: string, text: string][] {
  return [
    [KEYS.rootFile, rootFile],
    [KEYS.inputs, formatJson(encrypted ? withoutSecrets(map(inputs)) : map(inputs), 2)],
  ];
}

export const isBuiltIn = (name: string): boolean => ['tosca_name', 'tosca_id', 'state'].includes(name);

/** An instance's attributes in xOpera's order. They depend on its record alone. */
export function attributesOf(record: InstanceRecord): ShownAttribute[] {
  const { spec } = record;
  const own = new Map<string, Field>();
  for (const field of [...spec.properties, ...spec.attributes])
    if (!field.capability && !field.hidden) own.set(field.name, field);
  return [
    { name: 'tosca_name', value: string(spec.name), schema: ANY },
    { name: 'tosca_id', value: string(spec.id), schema: ANY },
    { name: 'state', value: string(shownState(record)), schema: ANY },
    ...[...own.values()]
      .filter(({ name }) => !isBuiltIn(name))
      .map((field) => ({ name: field.name, value: attributeValue(record, field), schema: field.schema })),
  ];
}

/** The new text of an instance's file, `null` if it is to go, or nothing if it stays as it is. `shown` is the record that it shows. */
export function nextInstanceFile(
  record: InstanceRecord | undefined,
  file: { readonly exists: boolean; readonly shown?: InstanceRecord },
  encrypted: boolean,
): string | null | undefined {
  if (!record || isExternal(record.spec) || isSetAside(record.spec.id)) return null;
  if (isUnproven(record)) return undefined;
  if (!file.exists && !isBegun(record) && !record.failed && record.reported.length === 0) return undefined;
  const attributes = attributesOf(record);
  const stays =
    file.exists &&
    file.shown &&
    !isUnproven(file.shown) &&
    showsTheSame(attributesOf(file.shown), attributes, encrypted);
  return stays ? undefined : formatInstanceFile(attributes, encrypted);
}

function formatInstanceFile(attributes: readonly ShownAttribute[], encrypted: boolean): string {
  const stored = (value: Value | undefined): Value =>
    map([
      ['is_set', boolean(value !== undefined)],
      ['data', value && encrypted ? withoutSecrets(value) : (value ?? NULL)],
    ]);
  return formatJson(map(attributes.map(({ name, value }) => [name, stored(value)])), 2);
}

/** Whether a file that shows `before` still tells the truth, so that it can stay byte for byte. */
function showsTheSame(
  before: readonly ShownAttribute[],
  after: readonly ShownAttribute[],
  encrypted: boolean,
): boolean {
  const shown = (value: Value | undefined): Value | undefined => (value && encrypted ? withoutSecrets(value) : value);
  const old = new Map(before.map(({ name, value }) => [name, value]));
  // A stand-in equals the value that it takes the place of, which must leave the file.
  const same = after.every(
    ({ name, value, schema }) =>
      sameValue(shown(old.get(name)), shown(value), schema) && hasStandIn(old.get(name)) === hasStandIn(value),
  );
  for (const { name } of after) old.delete(name);
  return same && [...old.values()].every((value) => value === undefined);
}
