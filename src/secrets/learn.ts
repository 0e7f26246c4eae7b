import type { Expression } from '../model/expression.js';
import type { Spec } from '../model/topology.js';
import type { InstanceRecord } from '../records/record.js';
import { declarationOf } from '../records/views.js';
import { markBySchema } from '../values/conform.js';
import type { KnownSecrets } from './known-secrets.js';

export function learnFromSpec(secrets: KnownSecrets, spec: Spec): void {
  for (const field of [...spec.properties, ...spec.attributes, ...spec.operations.flatMap(({ inputs }) => inputs)]) {
    learnFromExpression(secrets, field.expression, field.schema.sensitive === true);
  }
}

export function learnFromRecord(secrets: KnownSecrets, record: InstanceRecord): void {
  learnFromSpec(secrets, record.spec);
  for (const { value } of record.reads) secrets.learn(value);
  for (const slot of record.reported) {
    // The attribute may have become sensitive since it was written.
    const field = declarationOf(record.spec, { ...slot, kind: 'attribute' });
    secrets.learn(field ? markBySchema(slot.value, field.schema) : slot.value);
  }
}

/** `isSecret` covers a literal, but not the arguments of a function: a separator in a secret is no secret. */
function learnFromExpression(secrets: KnownSecrets, expression: Expression, isSecret: boolean): void {
  if (expression.kind === 'literal') secrets.learn(expression.value, isSecret);
  else if (expression.kind === 'list')
    for (const item of expression.items) learnFromExpression(secrets, item, isSecret);
  else if (expression.kind === 'map')
    for (const [, child] of expression.entries) learnFromExpression(secrets, child, isSecret);
  else if (expression.kind === 'call')
    for (const argument of expression.args) learnFromExpression(secrets, argument, expression.name === 'sensitive');
}
