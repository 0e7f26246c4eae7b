import { hideInExcerpts } from '../../syntax/tree.js';
import { ANY, type Schema } from '../../values/schema.js';
import { isScalar } from '../../values/value.js';
import type { Context, Input, Site, TopologyScope } from '../context.js';
import type { PathStep } from './paths.js';

/** An input that fills a secret is a secret itself, wherever else it is read. */
export function noteSecretUse(
  input: Input,
  read: Schema,
  path: readonly PathStep[],
  destination: Schema,
  site: Site,
): void {
  const { name, schema, default: fallback } = input.declaration;
  if (fallback) hideInExcerpts(fallback);
  const sameType = !destination.sensitive && read.name !== undefined && read.name === destination.name;
  if (schema.sensitive || read.sensitive || sameType) return;
  const steps = path.map((step) => step.bind());
  const keys = steps.flatMap((step) => (step.kind === 'literal' && isScalar(step.value) ? [step.value.text] : []));
  // A key that is known only at run time may pick any part.
  const { found } = site.context.secretInputs;
  if (keys.length === steps.length) found.add(name, keys, destination);
  else found.add(name, [], { ...ANY, sensitive: true });
}

/** `validate` without inputs takes every input to be still to come. */
export function wantsAllInputs({ options }: Context): boolean {
  return options.purpose === 'deploy' || options.inputsGiven;
}

/** Only the main topology's inputs come from the user. The others are what a property or a default makes them. */
export function isEphemeral({ ephemeral }: Input, { role }: TopologyScope): boolean {
  return ephemeral && role === 'main';
}
