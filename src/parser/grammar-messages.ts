import type { ErrorObject } from 'ajv';
import { error, type Diagnostic } from '../diagnostics/diagnostic.js';
import { suggest } from '../diagnostics/suggest.js';
import { at, type ScalarNode, type TreeNode } from '../syntax/tree.js';
import { nameOf } from './nodes.js';

export interface Place {
  readonly node: TreeNode;
  readonly key?: ScalarNode;
  /** How messages refer to it. */
  readonly label: string;
}

const NOUNS: Readonly<Record<string, string>> = {
  string: 'text',
  integer: 'a whole number',
  number: 'a number',
  float: 'a decimal number',
  boolean: 'true or false',
  array: 'a list',
  list: 'a list',
  object: 'a map',
  map: 'a map',
  null: 'empty',
};

/** Messages never quote a value, which may be a secret. */
export function describeViolation(violation: ErrorObject, place: Place): Diagnostic {
  const { keyword, params, parentSchema } = violation;
  const { node, key } = place;
  const label = place.label.replace(/^\w/, (letter) => letter.toUpperCase());
  const problem = (message: string, hint?: string, span: TreeNode = node): Diagnostic =>
    at(span, error('grammar', message, hint));
  switch (keyword) {
    case 'required':
      return problem(`${label} lacks the key '${params.missingProperty}'.`, undefined, key);
    case 'type': {
      const found = NOUNS[node.kind === 'scalar' ? node.core : node.kind];
      const span = node.kind === 'scalar' && node.text !== '' ? node : key;
      return problem(
        `${label} must be ${expected([params.type].flat(), parentSchema)}, but is ${found}.`,
        undefined,
        span,
      );
    }
    case 'enum': {
      const allowed = params.allowedValues as string[];
      return problem(`${label} must be ${alternatives(allowed)}.`, suggest(nameOf(node)?.text ?? '', allowed));
    }
    case 'minItems':
    case 'maxItems':
      if (params.limit === 0) return describeViolation({ ...violation, keyword: 'type', params: parentSchema! }, place);
      return problem(`${label} must be a list of two: the lower and the upper bound.`);
    case 'minLength':
    case 'minProperties':
      return problem(`${label} must not be empty.`);
    case 'maxProperties':
      return problem(`${label} must have one key.`, "Indent its details further, or start another item with '-'.");
    case 'minimum':
      return problem(`${label} must not be negative.`);
    default:
      return problem(String(parentSchema?.description ?? `${label} is not allowed here.`), undefined, key);
  }
}

/** Leaves out what is only tolerated: nothing at all, an empty list, or a number in place of text. */
function expected(types: string[], schema: ErrorObject['parentSchema']): string {
  const tolerated = types.includes('string') ? ['null', 'number', 'boolean'] : ['null'];
  if (schema?.maxItems === 0) tolerated.push('array');
  return alternatives(types.filter((type) => !tolerated.includes(type)).map((type) => NOUNS[type] ?? type));
}

function alternatives(options: readonly string[]): string {
  return options.length > 1 ? `${options.slice(0, -1).join(', ')} or ${options.at(-1)}` : options.join('');
}
