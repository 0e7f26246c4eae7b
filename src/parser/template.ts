import { attempt } from '../diagnostics/attempt.js';
import type { Budget } from '../diagnostics/budget.js';
import { error, type Diagnostic } from '../diagnostics/diagnostic.js';
import { LIMITS } from '../diagnostics/limits.js';
import { suggest } from '../diagnostics/suggest.js';
import { inRepository, resolveAddress } from '../source/address.js';
import { parseYaml } from '../source/yaml.js';
import type { Document, Import, Name, Repository, Template } from '../syntax/definitions.js';
import type { SourceText } from '../syntax/source-text.js';
import { at, child, type TreeNode } from '../syntax/tree.js';
import { isBuiltInProfile, readDialect } from './dialects.js';
import { checkGrammar } from './grammar.js';
import { entriesOf, itemsOf, keyOf, nameAt, reportIgnored, section, shortOr, type Context } from './nodes.js';
import { readProjectFolder } from './project-folder.js';
import { readTopology } from './tosca-1/topology.js';
import { readTypes } from './tosca-1/types.js';

/** The parser's view of the outside world. Addresses are those of `resolveAddress`. */
export interface TemplateFiles {
  readonly budget: Budget;
  /** The same for all addresses of one file. */
  canonical(address: string): string;
  /** Throws an `OperaError` if there is no such text. */
  readText(address: string): Promise<SourceText>;
  /** Notes that the template names a file, and gives its key in the file table. */
  refer(address: string, checksummed: boolean): string;
  /** Notes that a file's metadata names an Ansible project. It comes before any `refer`. */
  referToProject(address: string, namedAt: Name): void;
}

type Report = (diagnostic: Diagnostic) => void;

/** A file whose grammar is checked. Its content is read last, as it may name any file's repositories. */
interface OpenFile {
  readonly address: string;
  readonly tree: TreeNode;
  readonly imports: Import[];
  readonly document: { -readonly [Key in keyof Document]: Document[Key] };
}

/** Reads an entry file and all that it imports, each once. Unset if the entry itself is unusable. */
export async function parseTemplate(
  entry: string,
  files: TemplateFiles,
  report: Report,
): Promise<Template | undefined> {
  const opened = new Map<string, OpenFile | undefined>();
  const repositories = new Map<string, Repository>();
  let incomplete = false;

  const open = async (address: string, importedAt?: Name): Promise<OpenFile | undefined> => {
    if (opened.has(address)) return opened.get(address);
    opened.set(address, undefined);
    const read = await attempt(async () => openFile(address, await files.readText(address), files.budget, report));
    if (!read.ok) {
      for (const problem of read.diagnostics)
        report(importedAt && !problem.location ? at(importedAt, problem) : problem);
      return undefined;
    }
    const file = read.value;
    for (const repository of file.document.repositories) {
      if (!repositories.has(repository.name.text)) repositories.set(repository.name.text, repository);
    }
    opened.set(address, file);
    return file;
  };

  const addressOf = ({ address, document }: OpenFile, file: Name, repositoryName?: Name): string | undefined => {
    if (!repositoryName) return files.canonical(resolveAddress(address, file.text));
    const { text } = repositoryName;
    const repository = document.repositories.find(({ name }) => name.text === text) ?? repositories.get(text);
    if (repository) return files.canonical(resolveAddress(address, inRepository(repository.url, file.text)));
    report(
      at(
        repositoryName,
        error('unknown-repository', `Unknown repository '${text}'.`, suggest(text, repositories.keys())),
      ),
    );
    return undefined;
  };

  const first = await open(entry);
  if (!first) return undefined;
  // A map's iterator also visits what is added on the way.
  for (const file of opened.values()) {
    if (!file) continue;
    for (const item of itemsOf(child(file.tree, 'imports'))) {
      // TOSCA 1.0 puts each import under a name.
      const body = shortOr(item, 'file') ? item : entriesOf(item)[0]?.value;
      const path = shortOr(item, 'file') ?? (entriesOf(item).length === 1 ? shortOr(body, 'file') : undefined);
      if (path && isBuiltInProfile(path.text)) continue;
      const address = path && addressOf(file, path, nameAt(body, 'repository'));
      if (address !== undefined && !opened.has(address) && opened.size > LIMITS.imports) {
        report(
          at(item, error('too-many-imports', `The template imports more than the limit of ${LIMITS.imports} files.`)),
        );
        return undefined;
      }
      const imported = address === undefined ? undefined : await open(address, path);
      const [prefix, namespaceUri] = [nameAt(body, 'namespace_prefix'), nameAt(body, 'namespace_uri')?.text];
      if (imported) file.imports.push({ document: imported.document, prefix, namespaceUri });
      else incomplete = true;
    }
  }

  for (const file of opened.values()) {
    const folder = file && readProjectFolder(file.tree, report);
    if (folder) files.referToProject(addressOf(file, folder)!, folder);
  }
  const documents = [...opened.values()].flatMap((file) => {
    if (!file) return [];
    const context: Context = {
      dialect: file.document.dialect,
      budget: files.budget,
      report,
      reference: (name, { repository, checksummed }) => ({
        name,
        // A file in an unknown repository counts as remote, so that it is not also reported as missing.
        key: files.refer(addressOf(file, name, repository) ?? `repository://${name.text}`, checksummed),
      }),
    };
    file.document.types = readTypes(context, file.tree);
    file.document.topology = readTopology(context, file.tree);
    return [file.document];
  });
  return { entry: first.document, documents, incomplete };
}

function openFile(address: string, source: SourceText, budget: Budget, report: Report): OpenFile {
  const parsed = parseYaml(source, budget);
  const { dialect, version } = readDialect(parsed.tree, report);
  parsed.diagnostics.forEach(report);
  const tree = checkGrammar(parsed.tree, { dialect, report });
  const repositories = section(tree, 'repositories', (name, body) => {
    reportIgnored({ report }, keyOf(body, 'credential'), "a repository's 'credential'");
    return { name, url: shortOr(body, 'url')?.text ?? 'repository://' };
  });
  const imports: Import[] = [];
  const namespace = nameAt(tree, 'namespace')?.text;
  const document = { file: source.name, dialect, version, namespace, imports, repositories, types: [] };
  return { address, tree, imports, document };
}
