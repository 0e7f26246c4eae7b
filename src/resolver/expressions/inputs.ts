import type { Name } from '../../model/definitions.js';
import { UNSET, literal } from '../../model/expression.js';
import { mask, type TreeNode } from '../../model/tree.js';
import { holdsSecrets } from '../../values/conform.js';
import type { Schema } from '../../values/schema.js';
import { UNKNOWN } from '../../values/value.js';
import type { Bound, Context, Input, Scope, Site } from '../context.js';
import { UNBOUND, bindValue, fold, typingAt } from './bind.js';
import { pick } from './paths.js';
import { fit } from './typing.js';

export function getInput(name: Name, path: readonly TreeNode[], destination: Schema, site: Site, scope: Scope): Bound {
  const label = `the input '${name.text}'`;
  const parameter = site.parameters?.get(name.text);
  if (parameter) {
    return pick({ expression: { kind: 'parameter', name: name.text }, schema: parameter.schema }, path, label, site);
  }
  const input = scope.inputs.get(name.text);
  if (!input) {
    site.context.report.unknown(name, 'input', [...scope.inputs.keys(), ...(site.parameters?.keys() ?? [])]);
    return UNBOUND;
  }
  input.used = true;
  if (path.length === 0 && holdsSecrets(destination)) {
    // What fills a secret must not show among the inputs either.
    (input.secretUses ??= new Set()).add(destination);
    if (input.declaration.default) mask(input.declaration.default);
  }
  return pick(bindInput(input, site.context, scope), path, label, site);
}

export function bindInput(input: Input, context: Context, scope: Scope): Bound {
  const { name, schema, required, default: fallback } = input.declaration;
  const site = { context, scope };
  return fold(scope.inputs, name.text, name, site, () => {
    const label = `the input '${name.text}'`;
    if (input.supplied) return { expression: literal(input.supplied), schema };
    if (input.fed) return { expression: fit(input.fed, schema, { label, span: name }, typingAt(site)), schema };
    if (fallback) return bindValue(fallback, schema, `the default of ${label}`, site);
    const mayCome = required || (scope.role === 'main' && !wantsAllInputs(context));
    return { expression: mayCome ? literal(UNKNOWN) : UNSET, schema };
  });
}

/** `validate` without inputs takes every input to be still to come. */
export function wantsAllInputs({ options }: Context): boolean {
  return options.purpose === 'deploy' || options.inputs.some(({ optional }) => !optional);
}
