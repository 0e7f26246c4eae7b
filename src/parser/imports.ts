import { attempt } from '../diagnostics/attempt.js';
import type { Budget } from '../diagnostics/budget.js';
import { error, type Diagnostic } from '../diagnostics/diagnostic.js';
import { LIMITS } from '../diagnostics/limits.js';
import { suggest } from '../diagnostics/suggest.js';
import { inRepository, resolveAddress } from '../source/address.js';
import { parseYamlWithAnyKeys, refuseStructuredKeys } from '../source/yaml.js';
import { cached } from '../support/cached.js';
import type { Dialect, Document, Import, Repository } from '../syntax/definitions.js';
import { SIMPLE_PROFILE, findVisible, isSimpleProfile } from '../syntax/namespaces.js';
import type { SourceText } from '../syntax/source-text.js';
import { at, child, type TreeNode } from '../syntax/tree.js';
import type { Name } from '../syntax/type-definitions.js';
import { readDialect } from './dialects.js';
import { dialectByKeynames } from './final-or-draft.js';
import {
  itemsOf,
  keyOf,
  nameAt,
  reportIgnored,
  section,
  shortOr,
  type ImportStatement,
  type Language,
} from './nodes.js';
import { TOSCA_1 } from './tosca-1/language.js';

/** The parser's view of the outside world. Addresses are those of `resolveAddress`. */
export interface TemplateFiles {
  readonly budget: Budget;
  /** The same for all addresses of one file. */
  canonical(address: string): string;
  /** Tells a file from all others, also from those of other roots. */
  identify(address: string): string;
  /** Throws an `OperaError` if there is no such text. */
  readText(address: string): Promise<SourceText>;
  /** Notes that the template names a file, and gives its key in the file table. */
  refer(address: string, checksummed: boolean): string;
  /** Notes that a file's metadata names an Ansible project. It comes before any `refer`. */
  referToProject(address: string, namedAt: Name): void;
  /** Throws an `OperaError` unless there is exactly one such profile. */
  findProfile(name: string): Promise<FileAddress>;
}

export interface FileAddress {
  readonly files: TemplateFiles;
  readonly address: string;
}

/** A file whose grammar is checked. Its content is read last, as it may name any file's repositories. */
export interface OpenFile extends FileAddress {
  readonly tree: TreeNode;
  readonly language: Language;
  /** It says `tosca_2_0`, and its keynames do not tell which. */
  readonly isAmbiguous: boolean;
  readonly imports: Import[];
  readonly document: { -readonly [Key in keyof Document]: Document[Key] };
}

/** Opens an entry file and all that it imports, each once. */
export class ImportedFiles {
  /** An import could not be read, which has been reported. */
  incomplete = false;
  private readonly opened = new Map<string, OpenFile | undefined>();
  private readonly repositories = new Map<string, Repository>();

  constructor(
    /** The dialect of an entry that is ambiguous. Other such files follow the entry. */
    private ambiguous: Dialect,
    private readonly report: (diagnostic: Diagnostic) => void,
  ) {}

  /** The entry first. None if the entry is unusable, or there are too many. */
  async openAll(entry: FileAddress): Promise<OpenFile[]> {
    const first = await this.open(entry);
    this.ambiguous = first?.document.dialect === '2.0' ? '2.0' : '2.0-draft';
    // A map's iterator also visits what is added on the way.
    for (const file of this.opened.values()) {
      for (const item of itemsOf(child(file?.tree, 'imports'))) {
        if (!(await this.follow(file!, item))) return [];
      }
    }
    return [...this.opened.values()].filter((file) => file !== undefined);
  }

  /** Unset for an unknown repository, which it reports. */
  addressOf({ files, address, document }: OpenFile, file: Name, repositoryName?: Name): string | undefined {
    if (!repositoryName) return files.canonical(resolveAddress(address, file.text));
    const { text } = repositoryName;
    const definedIn = ({ repositories }: Document, wanted: string): Repository | undefined =>
      repositories.find(({ name }) => name.text === wanted);
    const repository =
      document.dialect === '2.0'
        ? findVisible(document, text, definedIn)
        : (definedIn(document, text) ?? this.repositories.get(text));
    if (repository) return files.canonical(resolveAddress(address, inRepository(repository.url, file.text)));
    const hint = suggest(text, this.repositories.keys());
    this.report(at(repositoryName, error('unknown-repository', `Unknown repository '${text}'.`, hint)));
    return undefined;
  }

  /** False if there are too many files to go on. */
  private async follow(file: OpenFile, item: TreeNode): Promise<boolean> {
    const statement = file.language.readImport(item, { report: this.report });
    const { prefix, namespaceUri } = statement ?? {};
    if (statement?.kind === 'profile' && isSimpleProfile(statement.name.text)) {
      // Other dialects see the normative types anyway, but may hand them on to a final file.
      if ([file.document.dialect, this.ambiguous].includes('2.0'))
        file.imports.push({ document: SIMPLE_PROFILE, prefix });
      return true;
    }
    const target = statement && (await this.locate(file, statement));
    if (target && !this.opened.has(target.files.identify(target.address)) && this.opened.size > LIMITS.imports) {
      const message = `The template imports more than the limit of ${LIMITS.imports} files.`;
      this.report(at(item, error('too-many-imports', message)));
      return false;
    }
    const imported = target && (await this.open(target, statement.name));
    if (imported) file.imports.push({ document: imported.document, prefix, namespaceUri });
    else this.incomplete = true;
    return true;
  }

  private async locate(file: OpenFile, { kind, name, repository }: ImportStatement): Promise<FileAddress | undefined> {
    if (kind === 'profile') return this.reporting(name, () => file.files.findProfile(name.text));
    const address = this.addressOf(file, name, repository);
    return address === undefined ? undefined : { files: file.files, address };
  }

  private async open(target: FileAddress, importedAt?: Name): Promise<OpenFile | undefined> {
    const key = target.files.identify(target.address);
    if (this.opened.has(key)) return this.opened.get(key);
    const file = await this.reporting(importedAt, () => this.read(target));
    for (const repository of file?.document.repositories ?? [])
      cached(this.repositories, repository.name.text, () => repository);
    this.opened.set(key, file);
    return file;
  }

  private async read(target: FileAddress): Promise<OpenFile> {
    const { report } = this;
    const source = await target.files.readText(target.address);
    const parsed = parseYamlWithAnyKeys(source, target.files.budget);
    const declared = readDialect(parsed.tree, report);
    const told = declared.dialect === '2.0' ? dialectByKeynames(parsed.tree) : declared.dialect;
    const dialect = told ?? this.ambiguous;
    source.isTosca2 = dialect === '2.0';
    if (!source.isTosca2) refuseStructuredKeys(parsed);
    parsed.diagnostics.forEach(report);
    const language = source.isTosca2 ? (await import('./tosca-2/language.js')).TOSCA_2 : TOSCA_1;
    const tree = language.check(parsed.tree, { dialect, report });
    const repositories = section(tree, 'repositories', (name, body) => {
      reportIgnored({ report }, keyOf(body, 'credential'), "a repository's 'credential'");
      return { name, url: shortOr(body, 'url')?.text ?? 'repository://' };
    });
    const imports: Import[] = [];
    const [namespace, profile] = [nameAt(tree, 'namespace')?.text, nameAt(tree, 'profile')?.text];
    const { version } = declared;
    const document = {
      file: source.name,
      dialect,
      version,
      namespace,
      profile,
      imports,
      repositories,
      types: [],
      functions: [],
    };
    return { ...target, tree, language, isAmbiguous: told === undefined, imports, document };
  }

  private async reporting<Result>(place: Name | undefined, work: () => Promise<Result>): Promise<Result | undefined> {
    const done = await attempt(work);
    if (done.ok) return done.value;
    for (const problem of done.diagnostics) this.report(place && !problem.location ? at(place, problem) : problem);
    return undefined;
  }
}
