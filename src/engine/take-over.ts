import { existsSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { attempt, type Attempted } from '../diagnostics/attempt.js';
import { OperaError, error, refusal } from '../diagnostics/diagnostic.js';
import type { LoadRequest } from '../loader/request.js';
import { KEYS } from '../storage/documents.js';
import type { StateReader } from '../storage/reader.js';
import { isWithheld } from '../storage/xopera/instance-file.js';
import { readXoperaFile, recordsFromFiles, type TakenOver } from '../storage/xopera/read-state.js';
import { toPlain } from '../values/plain.js';
import { contains, type Entries } from '../values/value.js';
import { givenEntries, withConfiguredFiles } from './inputs.js';
import { NOTHING_DEPLOYED, loadRequest } from './load-request.js';
import { CSAR_FOLDER, loadRevision, type Desired } from './load.js';
import { environmentOf, templateOf, warn, type CommonOptions, type TemplateOptions } from './options.js';

export function isFromXopera(reader: StateReader): boolean {
  return !reader.header && reader.documents.has(KEYS.rootFile);
}

export function xoperaInputs({ documents, store }: StateReader): Entries {
  return readXoperaFile(documents, KEYS.inputs, store.location) ?? [];
}

/** xOpera stored the path as it was typed, usually in the folder that holds the state. */
function xoperaTemplate({ documents, store }: StateReader): string | undefined {
  const rootFile = documents.get(KEYS.rootFile)?.trim();
  if (!rootFile) return undefined;
  const folder = store.folder ?? '.';
  const candidates = rootFile.includes(`${CSAR_FOLDER}${sep}`)
    ? [join(folder, CSAR_FOLDER)]
    : [resolve(dirname(folder), rootFile), rootFile];
  // A state folder named with -p says nothing about where the template is, so the working folder comes first.
  return (folder.endsWith(`${sep}.opera`) ? candidates : candidates.reverse()).find((path) => existsSync(path));
}

/** Where no revision is stored, `root_file` and `inputs` supply the defaults, less any secret that they withhold. */
export function withDefaultsFromFiles<Options extends TemplateOptions & CommonOptions>(
  options: Options,
  reader: StateReader,
): Options {
  const shown = withConfiguredFiles(options).inputFiles?.length ? [] : xoperaInputs(reader);
  const defaults = shown.filter(
    ([name, value]) =>
      options.inputTexts?.[name] === undefined && !(reader.cipher.encryption && contains(value, isWithheld)),
  );
  return {
    ...options,
    template: templateOf(options) ?? xoperaTemplate(reader),
    inputs: Object.fromEntries([
      ...defaults.map(([name, value]) => [name, toPlain(value)] as const),
      ...givenEntries(options.inputs),
    ]),
    inputsJinja: options.inputsJinja ?? (isFromXopera(reader) || undefined),
  };
}

/** Reads state that xOpera wrote. It stored no template, so the one that `root_file` names stands for what was deployed. */
export async function takeOverFromXopera(
  reader: StateReader,
  options: CommonOptions & Pick<TemplateOptions, 'offline'>,
): Promise<Desired & TakenOver> {
  const { documents, store } = reader;
  const rootFile = documents.get(KEYS.rootFile)!;
  const path = xoperaTemplate(reader);
  if (path === undefined) {
    const message = `The state in ${store.location} was written by xOpera from ${rootFile}, which cannot be found`;
    throw refusal(
      'xopera-template',
      message,
      'Put that template back, or run from the folder it was deployed from. It is needed until the first update.',
    );
  }
  // The proxy variables apply, but no input or setting of this run: they are not what xOpera deployed with.
  const env = Object.fromEntries(Object.entries(environmentOf(options)).filter(([name]) => !name.startsWith('OPERA_')));
  const request = loadRequest(
    'deploy',
    { template: path, env, offline: options.offline, inputsJinja: true, lenient: true, allowDangling: true },
    [{ kind: 'values', values: xoperaInputs(reader), from: `${store.location}/inputs`, optional: true }],
    NOTHING_DEPLOYED,
  );
  const load = (asked: LoadRequest): Promise<Attempted<Desired>> =>
    attempt(() => loadRevision(asked, {}, rootFile, { home: store.folder }));
  let loaded = await load(request);
  if (!loaded.ok && loaded.diagnostics.some(({ code }) => code === 'missing-input'))
    loaded = await load({ ...request, fillsMissingInputs: true });
  if (!loaded.ok) {
    const context = error(
      'xopera-template',
      `The state in ${store.location} was written by xOpera, and can only be read with the template it deployed`,
    );
    throw new OperaError([...loaded.diagnostics, context]);
  }
  const desired = loaded.value;
  const taken = recordsFromFiles(documents, desired.topology, store.location);
  warn(options, taken.warnings);
  return { ...desired, ...taken };
}
