import { OperaError, error, hasErrors, type Diagnostic } from '../diagnostics/diagnostic.js';
import { suggest } from '../diagnostics/suggest.js';
import { findEphemeralNeeds } from '../executor/ephemeral-needs.js';
import { EphemeralValues } from '../executor/ephemeral.js';
import type { Spec } from '../model/topology.js';
import type { OperationStep, Schedule } from '../planner/tasks/task.js';
import type { KnownSecrets } from '../secrets/known-secrets.js';
import type { Recipe } from '../storage/documents.js';
import type { Value } from '../values/value.js';
import { fileLayers, givenEntries, singleLayers, sourceLayers, vaultOpener, withConfiguredFiles } from './inputs.js';
import { environmentOf, type CommonOptions, type InputOptions } from './options.js';

/** Takes the ephemeral inputs that the calls need from where inputs come, and refuses if one is missing. */
export async function takeEphemeralInputs(
  calls: readonly OperationStep[],
  { records, wanted }: Schedule,
  { recipe, secrets }: { readonly recipe: Recipe | undefined; readonly secrets: KnownSecrets },
  options: CommonOptions & InputOptions,
): Promise<EphemeralValues> {
  const recorded = (id: string): Spec | undefined => records.get(id)?.spec;
  const needed = findEphemeralNeeds(calls, (id) => wanted.get(id) ?? recorded(id), recorded);
  if (needed.size === 0) return new EphemeralValues();

  const [{ readInputLayers }, { typeInput }] = await Promise.all([
    import('../loader/inputs.js'),
    import('../resolver/supplied.js'),
  ]);
  const env = environmentOf(options);
  const sources = options.sources?.filter(({ name }) => needed.has(name));
  const layers = [
    ...(await fileLayers(withConfiguredFiles(options))),
    ...(await sourceLayers({ ...options, sources }, secrets)),
    ...singleLayers(options, env),
  ];
  const project = calls.find(({ operation }) => operation?.project)?.operation?.project?.folder.origin;
  const read = (await readInputLayers(layers, (vaulted) => vaultOpener(env)(vaulted, project))).flatMap(
    (inputs) => inputs ?? [],
  );
  const supplied = new Map(read.map((input) => [input.name, input]));
  const { lenient = false, inputsJinja } = recipe?.settings ?? {};
  const values = new Map<string, Value>();
  const problems: Diagnostic[] = [];
  for (const [name, { input, by }] of needed) {
    const given = supplied.get(name);
    if (given) {
      const { value, diagnostics } = typeInput(given, input.schema, { purpose: 'deploy', lenient, inputsJinja });
      values.set(name, value);
      secrets.learn(value, true);
      problems.push(...diagnostics);
    } else if (input.required && !input.default) {
      const message = `The ephemeral input '${name}' is never stored, and this run needs it for ${by}`;
      problems.push(
        error('missing-input', message, `Give it in OPERA_INPUT_${name}, with --input ${name}=VALUE, or with -i FILE.`),
      );
    }
  }
  if (hasErrors(problems)) throw new OperaError(problems);
  return new EphemeralValues(values);
}

/** For a command that takes all other inputs from the state or a saved plan, where a single input would be lost on it. */
export function refuseOtherInputs({ inputTexts, inputs }: InputOptions, recipe: Recipe | undefined): void {
  const known = recipe?.ephemeral ?? [];
  const others = [...givenEntries(inputTexts), ...givenEntries(inputs)].filter(([name]) => !known.includes(name));
  if (others.length === 0) return;
  throw new OperaError(
    others.map(([name]) =>
      error('unknown-input', `Only ephemeral inputs can be given here, and '${name}' is not one`, suggest(name, known)),
    ),
  );
}
