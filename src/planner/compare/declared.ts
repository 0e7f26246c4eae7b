import { UNSET, type Expression } from '../../model/expression.js';
import { formatJson } from '../../values/json.js';
import { NULL, hasSensitive, list, map, markSensitive, string, type Value } from '../../values/value.js';

/**
 * An expression as a value that can be compared and shown without evaluating it.
 * A read or a call becomes its text, such as `concat("http://", get_attribute(db_0, url))`.
 */
export function asDeclared(expression: Expression | undefined = UNSET): Value | undefined {
  const part = (inner: Expression): Value => asDeclared(inner) ?? NULL;
  switch (expression.kind) {
    case 'unset':
      return undefined;
    case 'literal':
      return expression.value;
    case 'list':
      return list(expression.items.map(part));
    case 'map':
      return map(expression.entries.map(([key, inner]) => [key, part(inner)]));
    case 'property':
    case 'attribute': {
      const { kind, instance, capability, name } = expression;
      return string(`get_${kind}(${[instance, capability ?? [], name].flat().join(', ')})`);
    }
    case 'parameter':
      return string(`get_input(${expression.name})`);
    case 'call': {
      if (expression.name === 'sensitive') return markSensitive(part(expression.args[0] ?? UNSET));
      const text = string(`${expression.name}(${expression.args.map(textOf).join(', ')})`);
      return expression.args.map(part).some(hasSensitive) ? markSensitive(text) : text;
    }
    default:
      return string(expression.kind);
  }
}

function textOf(expression: Expression): string {
  if (expression.kind === 'list') return `[${expression.items.map(textOf).join(', ')}]`;
  if (expression.kind === 'call' && expression.name === 'sensitive') return textOf(expression.args[0] ?? UNSET);
  const value = asDeclared(expression) ?? NULL;
  return value.kind === 'string' && expression.kind !== 'literal' ? value.text : formatJson(value);
}
