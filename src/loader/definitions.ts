import { attempt } from '../diagnostics/attempt.js';
import { Budget } from '../diagnostics/budget.js';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { unlessLenient } from '../diagnostics/lenience.js';
import type { SourceSet, Sources } from '../model/sources.js';
import { parseTemplate } from '../parser/template.js';
import { normativeTypes } from '../parser/tosca-1/normative.js';
import { folderRoot, openRoot } from '../source/disk.js';
import { storedRoot } from '../source/root.js';
import type { Definitions, Template } from '../syntax/definitions.js';
import { at } from '../syntax/tree.js';
import type { Contents } from './contents.js';
import { readLayout } from './csar-layout.js';
import { ReferencedFiles } from './file-table.js';
import { ProfileFinder } from './profiles.js';
import type { LoadRequest, TemplateSource } from './request.js';
import { RootReader } from './root-reader.js';
import { templateFilesOf, type NamedProject } from './template-files.js';

export interface ReadDefinitions {
  readonly definitions: Definitions & { readonly files: ReferencedFiles };
  /** The folder of the first Ansible project that is on disk. */
  readonly project: string | undefined;
  /** Call it last, as it lists what has been downloaded. */
  sources(): Promise<Sources>;
}

interface ReadTemplate {
  readonly template: Template;
  /** The substitutes that its CSAR brings along. */
  readonly bundled: readonly Template[];
  sourceSet(): Promise<SourceSet>;
}

/** Parses a request's templates and reads the local files that they name. Unset if one of them is unusable. */
export async function readDefinitions(
  request: LoadRequest,
  contents: Contents,
  report: (diagnostic: Diagnostic) => void,
): Promise<ReadDefinitions | undefined> {
  const files = new ReferencedFiles(contents);
  const budget = new Budget();
  let projectOnDisk: string | undefined;
  let announcePlaybook = request.onPlaybookSeen;

  const onReference = (address: string): void => {
    if (!/\.ya?ml$/.test(address)) return;
    announcePlaybook?.();
    announcePlaybook = undefined;
  };
  const shelves = request.profilePaths.map((source) => {
    const root = 'path' in source ? folderRoot(source.path) : storedRoot(source.stored, request.readStored);
    return { reader: new RootReader(root, contents), folder: '.' };
  });
  const shared = { table: files, profiles: new ProfileFinder(), readers: [], shelves, budget, onReference };

  const read = async (source: TemplateSource): Promise<ReadTemplate | undefined> => {
    const root = 'path' in source ? await openRoot(source.path) : storedRoot(source.stored, request.readStored);
    const reader = new RootReader(root, contents);
    const projects: NamedProject[] = [];
    const templateFiles = templateFilesOf(reader, shared, (project) => {
      if (!projects.some(({ reader, path }) => reader === project.reader && path === project.path))
        projects.push(project);
      // A project has a warm helper of its own.
      announcePlaybook = undefined;
    });
    const { entry, others, meta } = await readLayout(reader);
    for (const fault of meta?.faults ?? []) report(unlessLenient(fault, request.lenient));
    const template = await parseTemplate(entry, templateFiles, report);
    const bundled: Template[] = [];
    for (const path of new Set(others)) {
      if (template?.documents.some(({ file }) => file === root.name(path))) continue;
      const other = await parseTemplate(path, templateFiles, report);
      if (other?.entry.topology?.substitution) bundled.push(other);
    }
    for (const { reader: holder, path, namedAt } of template ? projects : []) {
      projectOnDisk ??= holder.originOf(path);
      const { readProject } = await import('./project/read.js');
      const inputs = template!.documents.flatMap(({ topology }) => topology?.inputs ?? []);
      const surroundings = { ...request, inputNames: new Set(inputs.map(({ name }) => name.text)) };
      const project = await attempt(() => readProject(holder, path, surroundings, report));
      if (project.ok) files.addProject(holder, path, project.value);
      else for (const problem of project.diagnostics) report(at(namedAt, problem));
    }
    return template && { template, bundled, sourceSet: () => reader.sourceSet(entry) };
  };

  const wanted = [request.template, ...request.substitutes, ...(request.inventory ? [request.inventory] : [])];
  const all: ReadTemplate[] = [];
  for (const source of wanted) {
    const result = await attempt(() => read(source));
    if (!result.ok) result.diagnostics.forEach(report);
    else if (result.value) all.push(result.value);
  }
  const [main, ...substitutes] = all;
  if (!main || all.length < wanted.length) return undefined;
  const inventory = request.inventory && substitutes.pop();
  await files.readLocal();

  return {
    definitions: {
      template: main.template,
      substitutes: [...substitutes.flatMap(({ template, bundled }) => [template, ...bundled]), ...main.bundled],
      inventory: inventory?.template,
      normative: normativeTypes,
      files,
      budget,
    },
    project: projectOnDisk,
    sources: async () => ({
      template: await main.sourceSet(),
      substitutes: await Promise.all(substitutes.map((substitute) => substitute.sourceSet())),
      ...(inventory ? { inventory: await inventory.sourceSet() } : {}),
      profiles: (await Promise.all(shelves.map(({ reader }) => reader.sourceSet('')))).filter(
        (set) => set.files.length > 0,
      ),
      downloads: contents.downloads,
    }),
  };
}
