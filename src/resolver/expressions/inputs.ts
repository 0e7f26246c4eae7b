import { UNSET, literal } from '../../model/expression.js';
import type { Name } from '../../syntax/definitions.js';
import { hideInExcerpts, type TreeNode } from '../../syntax/tree.js';
import { holdsSecrets } from '../../values/conform.js';
import { ANY, type Schema } from '../../values/schema.js';
import { UNKNOWN, isScalar } from '../../values/value.js';
import type { Bound, Context, Input, TopologyScope, Site } from '../context.js';
import { UNBOUND, bindValue, fold, typingAt } from './bind.js';
import { bindArgument } from './functions.js';
import { pick } from './paths.js';
import { fit } from './typing.js';

export function getInput(
  name: Name,
  path: readonly TreeNode[],
  destination: Schema,
  site: Site,
  scope: TopologyScope,
): Bound {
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
  const whole = bindInput(input, site.context, scope);
  const part = pick(whole, path, label, site);
  if (holdsSecrets(destination)) noteSecretUse(input, part.schema, path, destination, site);
  return part;
}

function noteSecretUse(input: Input, read: Schema, path: readonly TreeNode[], destination: Schema, site: Site): void {
  const { name, schema, default: fallback } = input.declaration;
  if (fallback) hideInExcerpts(fallback);
  const sameType = !destination.sensitive && read.name !== undefined && read.name === destination.name;
  if (schema.sensitive || read.sensitive || sameType) return;
  const steps = path.map((step) => bindArgument(step, site));
  const keys = steps.flatMap((step) => (step.kind === 'literal' && isScalar(step.value) ? [step.value.text] : []));
  // A key that is known only at run time may pick any part.
  const { found } = site.context.secretInputs;
  if (keys.length === steps.length) found.add(name, keys, destination);
  else found.add(name, [], { ...ANY, sensitive: true });
}

export function bindDefault({ declaration }: Input, context: Context, scope: TopologyScope): Bound | undefined {
  const { name, schema, default: fallback } = declaration;
  const mark = context.secretInputs.known.markerOf(name);
  return fallback && bindValue(fallback, schema, `the default of the input '${name.text}'`, { context, scope }, mark);
}

export function bindInput(input: Input, context: Context, scope: TopologyScope): Bound {
  const { name, schema, required } = input.declaration;
  const site = { context, scope };
  return fold(scope.inputs, name.text, name, site, () => {
    const label = `the input '${name.text}'`;
    if (input.supplied) return { expression: literal(input.supplied), schema };
    if (input.fed) return { expression: fit(input.fed, schema, { label, span: name }, typingAt(site)), schema };
    const mayCome = required || (scope.role === 'main' && !wantsAllInputs(context));
    return bindDefault(input, context, scope) ?? { expression: mayCome ? literal(UNKNOWN) : UNSET, schema };
  });
}

/** `validate` without inputs takes every input to be still to come. */
export function wantsAllInputs({ options }: Context): boolean {
  return options.purpose === 'deploy' || options.inputsGiven;
}
