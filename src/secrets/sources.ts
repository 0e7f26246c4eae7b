import type { Expression } from '../model/expression.js';
import type { Spec, Topology } from '../model/topology.js';
import { declarationOf } from '../records/fields.js';
import type { InstanceRecord, Records } from '../records/record.js';
import { markBySchema } from '../values/conform.js';
import type { Entries, Value } from '../values/value.js';

/** The places in which secrets are found. A topology is one. */
export interface SecretSources extends Partial<Pick<Topology, 'nodes' | 'relationships'>> {
  readonly inputs?: Entries;
  readonly records?: Records;
}

/** Takes a value, and whether all of it is secret whatever its marks say. */
type Learn = (value: Value | undefined, isSecret?: boolean) => void;

/** Passes on each value that may hold a secret. It skips the records and specs in `visited`, and adds the others. */
export function visitSources(sources: SecretSources, visited: WeakSet<Spec | InstanceRecord>, learn: Learn): void {
  const { inputs = [], nodes = [], relationships = [] } = sources;
  const records = [...(sources.records?.values() ?? [])];
  const isNew = (item: Spec | InstanceRecord): boolean => !visited.has(item) && Boolean(visited.add(item));
  for (const [, value] of inputs) learn(value);
  for (const spec of [...nodes, ...relationships, ...records.map(({ spec }) => spec)])
    if (isNew(spec)) visitSpec(spec, learn);
  for (const record of records) if (isNew(record)) visitRecord(record, learn);
}

function visitSpec(spec: Spec, learn: Learn): void {
  for (const field of [...spec.properties, ...spec.attributes, ...spec.operations.flatMap(({ inputs }) => inputs)]) {
    visitExpression(field.expression, field.schema.sensitive === true, learn);
  }
  if (spec.kind === 'node') for (const { deployPath } of spec.artifacts) learn(deployPath);
}

function visitRecord(record: InstanceRecord, learn: Learn): void {
  for (const { value } of record.reads) learn(value);
  for (const slot of record.reported) {
    // The attribute may have become sensitive since it was written.
    const field = declarationOf(record.spec, { ...slot, kind: 'attribute' });
    learn(field ? markBySchema(slot.value, field.schema) : slot.value);
  }
}

/** `isSecret` covers a literal, but not the arguments of a function: a separator in a secret is no secret. */
function visitExpression(expression: Expression, isSecret: boolean, learn: Learn): void {
  if (expression.kind === 'literal') learn(expression.value, isSecret);
  else if (expression.kind === 'list') for (const item of expression.items) visitExpression(item, isSecret, learn);
  else if (expression.kind === 'map')
    for (const [, child] of expression.entries) visitExpression(child, isSecret, learn);
  else if (expression.kind === 'call')
    for (const argument of expression.args) visitExpression(argument, expression.name === 'sensitive', learn);
}
