import { attempt } from '../diagnostics/attempt.js';
import { OperaError, hasErrors, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { ResolveOptions } from '../resolver/options.js';
import { resolve } from '../resolver/resolve.js';
import { Contents } from './contents.js';
import { readDefinitions } from './definitions.js';
import { readInputLayers } from './inputs.js';
import type { LoadRequest, Loaded } from './request.js';

/** From files to a topology. If there is any error, throws an `OperaError` with every diagnostic, warnings too. */
export async function load(request: LoadRequest): Promise<Loaded> {
  const found: Diagnostic[] = [];
  const report = (diagnostic: Diagnostic): void => void found.push(diagnostic);
  const contents = new Contents(request);
  const read = await readDefinitions(request, contents, report);
  const options = await resolveOptions(request, read?.project, report);
  if (!read) throw new OperaError(finalise(found));

  let resolved = resolve(read.definitions, options);
  // Nothing is downloaded for a template that cannot be deployed anyway.
  while (
    !hasErrors([...found, ...resolved.diagnostics]) &&
    (await read.definitions.files.download(resolved.neededUrls))
  ) {
    resolved = resolve(read.definitions, options);
  }
  const diagnostics = finalise([...found, ...resolved.diagnostics]);
  if (!resolved.topology || hasErrors(diagnostics)) throw new OperaError(diagnostics);
  return {
    topology: resolved.topology,
    sources: await read.sources(),
    readContent: contents.read,
    warnings: diagnostics,
  };
}

async function resolveOptions(
  request: LoadRequest,
  project: string | undefined,
  report: (diagnostic: Diagnostic) => void,
): Promise<ResolveOptions> {
  const { purpose, inputsJinja, lenient, allowDangling, bindings, deployedNodes, fillsMissingInputs } = request;
  const flags = { inputsJinja, lenient, allowDangling, bindings, deployedNodes, fillsMissingInputs };
  const attempted = await attempt(() =>
    readInputLayers(request.inputs, (vaulted) => request.openVaults(vaulted, project)),
  );
  if (!attempted.ok) {
    attempted.diagnostics.forEach(report);
    // The template is still checked, without reporting each input of the unreadable file as missing.
    return { ...flags, purpose: 'validate', inputs: [], inputsGiven: false };
  }
  const layers = attempted.value;
  const inputsGiven = layers.some(
    (read, at) => read && (request.inputs[at]!.kind === 'file' || read.some(({ optional }) => !optional)),
  );
  return { ...flags, purpose, inputs: layers.flatMap((read) => read ?? []), inputsGiven };
}

/** Drops repeats, orders by file and position, and fixes each excerpt, now that every secret is known. */
function finalise(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const unique = new Map<string, Diagnostic>();
  const fileOrder = new Map<string | undefined, number>();
  for (const diagnostic of diagnostics) {
    const { message, location } = diagnostic;
    const key = JSON.stringify([message, location?.file, location?.line, location?.column]);
    if (!unique.has(key)) unique.set(key, location ? { ...diagnostic, location: { ...location } } : diagnostic);
    if (!fileOrder.has(location?.file)) fileOrder.set(location?.file, fileOrder.size);
  }
  return [...unique.values()].sort(
    ({ location: a }, { location: b }) =>
      fileOrder.get(a?.file)! - fileOrder.get(b?.file)! ||
      (a?.line ?? 0) - (b?.line ?? 0) ||
      (a?.column ?? 0) - (b?.column ?? 0),
  );
}
