import type { Diagnostic } from '../diagnostics/diagnostic.js';
import type { Template } from '../syntax/definitions.js';
import { SIMPLE_PROFILE, namespaceOf } from '../syntax/namespaces.js';
import { needsDraft, refuseFinalCalls } from './final-or-draft.js';
import { ImportedFiles, type FileAddress, type OpenFile, type TemplateFiles } from './imports.js';
import type { Context } from './nodes.js';
import { readProjectFolder } from './project-folder.js';

type Report = (diagnostic: Diagnostic) => void;

/** Reads an entry file and all that it imports, each once. Unset if the entry itself is unusable. */
export async function parseTemplate(
  entry: string,
  files: TemplateFiles,
  report: Report,
): Promise<Template | undefined> {
  const { imported, opened } = await openFiles({ files, address: entry }, report);
  const [first] = opened;
  if (!first) return undefined;
  for (const file of opened) {
    const folder = readProjectFolder(file.tree, report);
    if (folder) file.files.referToProject(imported.addressOf(file, folder)!, folder);
  }
  for (const file of opened) {
    const { dialect } = file.document;
    if (dialect === '2.0-draft' && first.document.dialect === '2.0') refuseFinalCalls(file.tree, report);
    const context: Context = {
      dialect,
      budget: files.budget,
      report,
      reference: (name, { repository, checksummed }) => ({
        name,
        // A file in an unknown repository counts as remote, so that it is not also reported as missing.
        key: file.files.refer(imported.addressOf(file, name, repository) ?? `repository://${name.text}`, checksummed),
      }),
    };
    Object.assign(file.document, file.language.readContent(context, file.tree));
  }
  return { entry: first.document, documents: opened.map(({ document }) => document), incomplete: imported.incomplete };
}

/** Only its imports tell whether an ambiguous entry is the draft. It is tried as final, with its reports held back. */
async function openFiles(entry: FileAddress, report: Report): Promise<{ imported: ImportedFiles; opened: OpenFile[] }> {
  const held: Diagnostic[] = [];
  let reportTried: Report = (diagnostic) => void held.push(diagnostic);
  const imported = new ImportedFiles('2.0', (diagnostic) => reportTried(diagnostic));
  const opened = await imported.openAll(entry);
  const [first] = opened;
  const trees = opened.map(({ tree }) => tree);
  if (first?.isAmbiguous && needsDraft(first.tree, trees, namespaceOf(first.document).has(SIMPLE_PROFILE))) {
    const asDraft = new ImportedFiles('2.0-draft', report);
    return { imported: asDraft, opened: await asDraft.openAll(entry) };
  }
  held.forEach(report);
  reportTried = report;
  return { imported, opened };
}
