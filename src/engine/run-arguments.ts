import { OperaError, error, hasErrors, type Diagnostic } from '../diagnostics/diagnostic.js';
import { suggest } from '../diagnostics/suggest.js';
import { literal } from '../model/expression.js';
import type { Argument, Parameter } from '../model/workflow.js';
import type { Revision } from '../storage/documents.js';
import { fileLayers, singleLayers, vaultOpener } from './inputs.js';
import { environmentOf, warn, type CommonOptions, type InputOptions } from './options.js';

export async function argumentsFor(
  parameters: readonly Parameter[],
  owner: string,
  { recipe: { settings, ephemeral = [] } }: Revision,
  options: CommonOptions & InputOptions,
): Promise<Argument[]> {
  const [{ readInputLayers }, { typeInput }] = await Promise.all([
    import('../loader/inputs.js'),
    import('../resolver/supplied.js'),
  ]);
  const env = environmentOf(options);
  const layers = [...(await fileLayers(options)), ...singleLayers(options, env)];
  const supplied = (await readInputLayers(layers, vaultOpener(env))).flatMap((inputs) => inputs ?? []);
  const problems: Diagnostic[] = [];
  const given = [...new Map(supplied.map((input) => [input.name, input])).values()].flatMap((input): Argument[] => {
    const parameter = parameters.find(({ name }) => name === input.name);
    if (!parameter) {
      const hint = suggest(
        input.name,
        parameters.map(({ name }) => name),
      );
      if (!input.optional && !ephemeral.includes(input.name))
        problems.push(error('unknown-input', `The ${owner} has no input '${input.name}'`, hint));
      return [];
    }
    const { value, diagnostics } = typeInput(input, parameter.schema, {
      purpose: 'deploy',
      lenient: settings.lenient,
      inputsJinja: settings.inputsJinja ?? false,
    });
    problems.push(...diagnostics);
    return [{ name: input.name, expression: literal(value) }];
  });
  for (const { name, required, default: fallback } of parameters) {
    if (!required || fallback || given.some((argument) => argument.name === name)) continue;
    problems.push(
      error('missing-input', `The ${owner} needs the input '${name}'`, `Give it with --input ${name}=VALUE.`),
    );
  }
  if (hasErrors(problems)) throw new OperaError(problems);
  warn(options, problems);
  return given;
}
