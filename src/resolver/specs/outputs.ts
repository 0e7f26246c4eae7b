import { UNSET } from '../../model/expression.js';
import type { Output } from '../../model/topology.js';
import type { ParameterDefinition } from '../../syntax/definitions.js';
import type { Context, TopologyScope } from '../context.js';
import { bindValue } from '../expressions/bind.js';

export function bindOutput(definition: ParameterDefinition, scope: TopologyScope, context: Context): Output {
  const { name, schema, default: node } = context.types.schemas.declare(definition);
  const label = `the output '${name.text}'`;
  if (!node) context.report.warn(name, 'missing-value', `${label} has no value.`);
  const bound = node ? bindValue(node, schema, label, { context, scope }) : { expression: UNSET, schema };
  return { name: name.text, description: definition.description ?? '', ...bound };
}
