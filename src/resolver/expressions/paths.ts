import type { Expression } from '../../model/expression.js';
import type { TreeNode } from '../../syntax/tree.js';
import { ANY, childSchema, type Schema } from '../../values/schema.js';
import { isScalar } from '../../values/value.js';
import type { Bound, Site } from '../context.js';
import { isCollection } from '../types/primitives.js';
import { apply } from './results.js';
import { sensitive } from './typing.js';

/** An argument of a call. It is bound only once it turns out to be a key or index, and not a name. */
export interface PathStep {
  readonly node: TreeNode;
  readonly bind: () => Expression;
}

/** The part of a value that further arguments name. The path is checked against the value's type. */
export function pick(whole: Bound, path: readonly PathStep[], label: string, site: Site): Bound {
  let { schema } = whole;
  let secret = schema.sensitive;
  const steps: Expression[] = [];
  for (const { node, bind } of path) {
    const step = bind();
    const key = step.kind === 'literal' && isScalar(step.value) && !step.value.sensitive ? step.value.text : undefined;
    const flaw = flawOf(schema, key);
    if (flaw) {
      const hint = key && site.context.report.suggest(key, schema.fields?.map(({ name }) => name) ?? []);
      site.context.report.errorUnlessLenient(node, 'bad-path', `This path into ${label} is wrong: ${flaw}.`, hint);
      // What `--lenient` lets through behaves as in xOpera, which drops the path.
      break;
    }
    steps.push(step);
    schema = key === undefined ? (schema.entry ?? ANY) : childSchema(schema, key);
    secret ??= schema.sensitive;
  }
  const part = steps.length > 0 ? apply('pick', [whole.expression, ...steps], path[0]!.node, site) : whole.expression;
  return { expression: secret ? sensitive(part) : part, schema };
}

function flawOf(schema: Schema, key: string | undefined): string | undefined {
  if (schema.type === 'any' || schema.type === 'map') return undefined;
  if (!isCollection(schema)) return `a value of type ${schema.type} has no parts`;
  if (key === undefined) return undefined;
  if (schema.type !== 'record') return /^\d+$/.test(key) ? undefined : `a list needs an index from 0, not '${key}'`;
  const known = schema.fields?.length === 0 || schema.fields?.some(({ name }) => name === key);
  return known ? undefined : `${schema.name} has no field '${key}'`;
}
