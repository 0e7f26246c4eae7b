import type { Call, Expression } from '../model/expression.js';
import { MASK } from '../support/placeholders.js';
import { quote } from '../values/quote.js';
import type { Value } from '../values/value.js';
import { evaluate, type Scope } from './evaluate.js';
import { isTrue } from './logic.js';

const SPELLINGS: Partial<Record<Call['name'], string>> = {
  size: 'length',
  append: 'concat',
  token_by_characters: 'token',
};

/**
 * The innermost call for which a boolean expression is false. A test of something unset or unknown is not false.
 * Throws an `EvaluationError` as `evaluate` does.
 */
export function falseCall(condition: Expression, scope: Scope): Expression | undefined {
  if (condition.kind === 'call' && condition.name === 'and') {
    for (const part of condition.args) {
      const found = falseCall(part, scope);
      if (found) return found;
    }
    return undefined;
  }
  if (condition.kind === 'call' && condition.name === 'or') {
    return condition.args.every((part) => falseCall(part, scope)) ? condition : undefined;
  }
  const value = evaluate(condition, scope);
  return value?.kind === 'boolean' && !isTrue(value) ? condition : undefined;
}

/** An expression as a TOSCA 2.0 template would write it. `show` spells its constants. */
export function spell(expression: Expression, show: (value: Value) => string = quote): string {
  const all = (parts: readonly Expression[]): string => `[${parts.map((part) => spell(part, show)).join(', ')}]`;
  switch (expression.kind) {
    case 'unset':
      return 'null';
    case 'literal':
      return show(expression.value);
    case 'tested':
      return '$value';
    case 'list':
      return all(expression.items);
    case 'map':
      return `{ ${expression.entries.map(([key, part]) => `${key}: ${spell(part, show)}`).join(', ')} }`;
    case 'parameter':
    case 'ephemeral':
      return `{ $get_input: ${expression.name} }`;
    case 'property':
    case 'attribute':
      return `{ $get_${expression.kind}: [${expression.instance}, ${expression.name}] }`;
    case 'call': {
      const { name, args } = expression;
      if (name === 'sensitive') return MASK;
      if (name === 'pick' && args[0]?.kind === 'tested') return `{ $value: ${all(args.slice(1))} }`;
      return `{ $${SPELLINGS[name] ?? name}: ${all(args)} }`;
    }
  }
}
