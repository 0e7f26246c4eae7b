import { LIMITS } from '../../diagnostics/limits.js';
import { conform } from '../../functions/constraints.js';
import type { CoreType, ScalarNode } from '../../syntax/tree.js';
import { describeType } from '../../values/form.js';
import type { Schema } from '../../values/schema.js';
import { isScalar, type Value } from '../../values/value.js';
import { Reporter } from '../report.js';
import { isCollection, isTextual } from '../types/primitives.js';
import { readScalar } from './literals.js';

// TOSCA 2.0 converts nothing but an integer to a float.

const RFC_3339 = /^\d{4}-\d\d-\d\d(?:[Tt]\d\d:\d\d:\d\d(?:\.\d+)?(?:[Zz]|[+-]\d\d:\d\d))?$/;

const WRITTEN: Record<CoreType, string> = {
  string: 'text',
  integer: 'an integer',
  float: 'a float',
  boolean: 'a boolean',
  null: 'null',
};

/** A scalar of a TOSCA 2.0 template. What no version would take is left to be reported when it is fitted. */
export function readStrictly(node: ScalarNode, schema: Schema, label: string, report: Reporter): Value {
  const read = readScalar(node, schema);
  const converted = isWrittenAs(node, schema) ? undefined : conform(read, { type: schema.type, units: schema.units });
  const isConverted = converted?.problems.length === 0 && (!isCollection(schema) || node.core === 'null');
  if (isConverted) {
    const isOnlyMisspelt = node.core === schema.type || (node.core === 'string' && schema.type === 'timestamp');
    const flaw = isOnlyMisspelt ? 'is not spelt as TOSCA 2.0 spells one' : `is written as ${WRITTEN[node.core]}`;
    report.errorUnlessLenient(
      node,
      'bad-value',
      `${label} must be ${describeType(schema)}, but ${flaw}.`,
      hintFor(node, schema),
    );
  }
  const value = isConverted ? converted.value : read;
  return isScalar(value) ? { ...value, authored: true } : value;
}

function hintFor({ core }: ScalarNode, schema: Schema): string {
  if (core === 'null') return 'Give it a value, or leave it out.';
  if (schema.type === 'boolean') return 'Write true or false, in lower case and without quotes.';
  if (schema.type === 'timestamp') return 'Write it as RFC 3339 says, with a T and a time zone.';
  return isTextual(schema) ? 'Put it in quotes.' : 'Write the number without quotes, and as its type.';
}

function isWrittenAs({ core, text }: ScalarNode, schema: Schema): boolean {
  if (schema.type === 'any') return true;
  if (schema.type === 'timestamp') return RFC_3339.test(text);
  if (isTextual(schema)) return core === 'string';
  if (schema.type === 'boolean') return core === 'boolean' && text === text.toLowerCase();
  return core === schema.type || (core === 'integer' && schema.type === 'float');
}

/** Whether TOSCA 2.0 lets what a function gives fill a place. Text may turn out to be a version, a timestamp or a scalar. */
export function isAssignable(given: Schema, wanted: Schema, depth = 0): boolean {
  const kindOf = (schema: Schema): string =>
    isTextual(schema) ? 'string' : ({ record: 'map', range: 'list' }[schema.type as string] ?? schema.type);
  if (given.type === 'any' || wanted.type === 'any' || (given.type === 'integer' && wanted.type === 'float'))
    return true;
  if (kindOf(given) !== kindOf(wanted)) return false;
  return (
    !given.entry || !wanted.entry || depth > LIMITS.nestingDepth || isAssignable(given.entry, wanted.entry, depth + 1)
  );
}
