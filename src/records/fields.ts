// How one instance answers a read of its own fields. The views say where its reads of other instances go.

import { EvaluationError } from '../functions/arguments.js';
import { evaluate, type Scope } from '../functions/evaluate.js';
import { findSlot, type Read } from '../model/expression.js';
import { idOfKey } from '../model/instance-id.js';
import type { Field, Spec } from '../model/topology.js';
import { markBySchema } from '../values/conform.js';
import { string, type Value } from '../values/value.js';
import { shownState, type InstanceRecord } from './record.js';

export function isIdentity(read: Read): boolean {
  return read.kind === 'attribute' && !read.capability && (read.name === 'tosca_id' || read.name === 'tosca_name');
}

/** The declaration behind a read. An attribute with no value of its own is a copy of the property. */
export function declarationOf(spec: Spec, read: Omit<Read, 'instance'>): Field | undefined {
  const attribute = read.kind === 'attribute' ? findSlot(spec.attributes, read) : undefined;
  return attribute && attribute.expression.kind !== 'unset'
    ? attribute
    : (findSlot(spec.properties, read) ?? attribute);
}

export function fieldValue(field: Field | undefined, scope: Scope): Value | undefined {
  if (field?.expression.kind === 'literal') return field.expression.value;
  const value = field && evaluate(field.expression, scope);
  return value && markBySchema(value, field.schema);
}

/** For values that are only shown or compared. Whoever needs the value for an operation gets the error. */
export function orUnset<Result>(compute: () => Result): Result | undefined {
  try {
    return compute();
  } catch (thrown) {
    if (thrown instanceof EvaluationError) return undefined;
    throw thrown;
  }
}

export function answer(read: Read, spec: Spec, record: InstanceRecord | undefined, scope: Scope): Value | undefined {
  if (isIdentity(read)) return string(read.name === 'tosca_id' ? idOfKey(spec.id) : spec.name);
  const field = declarationOf(spec, read);
  if (read.kind === 'property') return fieldValue(field, scope);
  if (read.name === 'state' && !read.capability) return string(record ? shownState(record) : 'initial');
  const reported = record && findSlot(record.reported, read)?.value;
  if (reported) return field ? markBySchema(reported, field.schema) : reported;
  return fieldValue(field, scope);
}
