import { posix } from 'node:path';
import { leavesRoot } from '../../source/address.js';
import type { ProjectHost } from '../../syntax/definitions.js';
import type { ProjectFiles } from './files.js';
import { ANYTHING, type Mention, type Scan } from './mentions.js';
import { isAbsolute, isInside } from './settings.js';

const SEARCHED_FOLDERS = ['', 'files', 'templates', 'vars', 'tasks'];
const VARIABLE_FILE_ENDINGS = ['', '.yml', '.yaml', '.json'];
const LOCALHOST = ['localhost', '127.0.0.1', '::1'];

/** What one playbook may read when it runs on one host. */
export interface Uses {
  readonly files: ReadonlySet<string>;
  /** Those of the files that Ansible is certain to load for the host. */
  readonly variableFiles: ReadonlySet<string>;
  /** Paths that lead out of the project, each with the file that names it. */
  readonly outside: ReadonlyMap<string, string>;
}

/** `named` are further paths from the project, which the template gives. */
export function findUses(
  project: ProjectFiles,
  variableFolders: readonly string[],
  playbook: string,
  host: ProjectHost,
  named: readonly string[],
): Uses {
  const search = (on: ProjectHost | undefined): Search =>
    new Search(project, variableFolders, on).from(playbook, named);
  const found = search(host);
  // A playbook that makes groups as it runs may put the host in any of them.
  return found.identifiers.has('group_by')
    ? { ...search(undefined).result, variableFiles: found.result.variableFiles }
    : found.result;
}

/** A file, with the folder of the playbook that led to it, where Ansible also looks for what it names. */
interface Visit {
  readonly path: string;
  readonly base: string;
}

class Search {
  readonly identifiers = new Set<string>();
  readonly result = { files: new Set<string>(), variableFiles: new Set<string>(), outside: new Map<string, string>() };
  private readonly visits = new Map<string, Visit>();
  private readonly pending: Visit[] = [];

  /** Without a host, every play and every variable file counts. */
  constructor(
    private readonly project: ProjectFiles,
    private readonly variableFolders: readonly string[],
    private readonly host: ProjectHost | undefined,
  ) {}

  from(playbook: string, named: readonly string[]): this {
    const start = { path: playbook, base: posix.dirname(playbook) };
    this.take([playbook, ...named.flatMap((path) => this.project.at(path))], start.base);
    if (this.project.isEncrypted(playbook)) this.read(start, ANYTHING);
    for (const folder of this.variableFolders) this.takeVariables(folder, start.base);
    while (this.pending.length > 0) {
      for (let visit; (visit = this.pending.pop());) this.read(visit, this.project.scan(visit.path));
      this.takePlugins(start.base);
    }
    return this;
  }

  private take(paths: Iterable<string>, base: string): void {
    for (const path of paths) {
      const key = `${base}\0${path}`;
      if (this.visits.has(key)) continue;
      this.visits.set(key, { path, base });
      this.pending.push({ path, base });
      this.result.files.add(path);
    }
  }

  private read({ path, base: given }: Visit, { isPlaybook, sections }: Scan): void {
    const base = isPlaybook ? posix.dirname(path) : given;
    if (isPlaybook) this.takeVariables(base, base);
    for (const { hosts, mentions, identifiers } of sections) {
      if (hosts !== undefined && this.host && !mayMatch(hosts, this.host)) continue;
      for (const identifier of identifiers) this.identifiers.add(identifier);
      if (identifiers.has('localhost')) this.take(this.variablesOf(base, 'host_vars/localhost'), base);
      for (const mention of mentions) {
        if (mention.kind === 'role') this.takeRole(mention, { path, base });
        else this.takeFile(mention, { path, base });
      }
    }
  }

  private takeVariables(folder: string, base: string): void {
    const { host } = this;
    if (!host)
      return this.take(
        ['group_vars', 'host_vars'].flatMap((name) => this.project.at(posix.join(folder, name))),
        base,
      );
    const names = [...groupsOf(host).map((group) => `group_vars/${group}`), `host_vars/${host.name}`];
    const paths = names.flatMap((name) => this.variablesOf(folder, name));
    for (const path of paths) if (/(^|\/)[^./]+(\.ya?ml|\.json)?$/.test(path)) this.result.variableFiles.add(path);
    this.take(paths, base);
  }

  private variablesOf(folder: string, name: string): string[] {
    return VARIABLE_FILE_ENDINGS.flatMap((ending) => this.project.at(posix.join(folder, name + ending)));
  }

  private takeRole(mention: Mention, visit: Visit): void {
    const { project } = this;
    const { name } = mention;
    const { path, base } = visit;
    if (isAbsolute(name)) return void this.result.outside.set(name, path);
    const kept = [posix.join(base, 'roles'), ...project.settings.roles.filter((folder) => folder !== '.')].filter(
      isInside,
    );
    const beside = [posix.dirname(this.ownFolder(path)), base, '.'];
    const inCollections = project.collections.flatMap(({ folder, names }) => {
      const short = name.startsWith(`${names[0]}.`) ? name.slice(names[0]!.length + 1) : name.replace(/^.*\*.*\./, '');
      return project.candidates(`${folder}/roles/${short}`);
    });
    this.take(inCollections, base);
    if (mention.anchor || name.includes('*')) {
      for (const folder of kept) this.take(project.candidates(posix.join(folder, name)), base);
      // Outside the folders for roles, only tasks show that a folder is one.
      const folders = mention.anchor ? this.foldersFor(mention, visit) : beside;
      const tasks = folders.flatMap((folder) => project.candidates(posix.join(folder, name, 'tasks')));
      return this.take(
        tasks.flatMap((file) => project.at(file.replace(/\/tasks\/.*/, ''))),
        base,
      );
    }
    const places = [...kept, ...beside].map((folder) => posix.join(folder, name));
    const found = places.find((place) => !project.isFile(place) && project.at(place).length > 0);
    if (found !== undefined) this.take(project.at(found), base);
    else if (leavesRoot(posix.join(base, name))) this.result.outside.set(posix.join(base, name), path);
  }

  private takeFile(mention: Mention, visit: Visit): void {
    const { project } = this;
    const { kind, name, anchor } = mention;
    const isCertain = kind !== 'word' || anchor !== undefined;
    if (isAbsolute(name) || name.includes('://')) {
      if (kind !== 'word' && !name.includes('://')) this.result.outside.set(name, visit.path);
      return;
    }
    const places = this.foldersFor(mention, visit).map((folder) => posix.join(folder, name).replace(/\/$/, ''));
    const spellsFolder = /^(\.\.?\/)*[^*./][^*/]*\//.test(name);
    const found = places.flatMap((place) => {
      if (project.isFile(place)) return [place];
      if (!isCertain && !spellsFolder) return [];
      return project.candidates(place).filter((path) => kind === 'playbook' || !this.isOwnedByTemplate(path));
    });
    this.take(found, visit.base);
    const fromPlaybook = posix.join(anchor === 'role' ? this.ownFolder(visit.path) : visit.base, name);
    if (found.length === 0 && isCertain && leavesRoot(fromPlaybook)) this.result.outside.set(fromPlaybook, visit.path);
  }

  /** A TOSCA file or another playbook is never what a computed name of a file means. */
  private isOwnedByTemplate(path: string): boolean {
    if (/^(ansible\.cfg|\.operaignore|\.git\w*)(\/|$)/.test(path)) return true;
    if (!/\.ya?ml$/.test(path) || /(^|\/)(files|templates)\//.test(path)) return false;
    return this.project.scan(path).isPlaybook || /^tosca_definitions_version:/m.test(this.project.text(path));
  }

  private foldersFor({ anchor }: Mention, { path, base }: Visit): string[] {
    if (anchor === 'role') return [this.ownFolder(path)];
    if (anchor === 'project') return [base, ...this.variableFolders];
    const searched = [this.ownFolder(path), base].flatMap((folder) =>
      SEARCHED_FOLDERS.map((name) => posix.join(folder, name)),
    );
    return [...new Set([posix.dirname(path), ...searched, '.'])];
  }

  /** The file's role, or what would be its role if it is in one that lies beside a playbook. */
  private ownFolder(path: string): string {
    return this.project.roleOf(path) ?? posix.dirname(posix.dirname(path));
  }

  private takePlugins(base: string): void {
    const { plugins, moduleUtils, collections } = this.project;
    const isCalled = ({ names }: { names: readonly string[] }): boolean =>
      names.length === 0 || names.some((name) => this.identifiers.has(name));
    const called = plugins.filter(isCalled).map(({ path }) => path);
    this.take(called.length > 0 ? [...called, ...moduleUtils] : [], base);
    for (const { folder } of collections.filter(isCalled)) {
      // These are added unread: a plugin's documentation names much that it does not use.
      for (const path of ['plugins', 'meta', 'playbooks'].flatMap((name) => this.project.at(`${folder}/${name}`))) {
        if (path.startsWith(`${folder}/playbooks/`) && this.identifiers.has(posix.parse(path).name))
          this.take([path], base);
        if (this.result.files.has(path)) continue;
        this.result.files.add(path);
        for (const other of this.project.text(path).match(/(?<=ansible_collections\.)\w+\.\w+/g) ?? []) {
          if (!this.identifiers.has(other)) this.pending.push({ path: '', base });
          this.identifiers.add(other);
        }
      }
    }
  }
}

function groupsOf({ groups }: ProjectHost): string[] {
  return ['all', ...(groups.length > 0 ? groups : ['ungrouped'])];
}

/** False only if a play's pattern plainly names neither the host, nor a group of it, nor localhost. */
function mayMatch(pattern: string, host: ProjectHost): boolean {
  const terms = pattern.split(/[\s,:]+/).filter((term) => /^[^!&]/.test(term));
  const names = [host.name, ...groupsOf(host), ...LOCALHOST];
  return /[{*?~[]/.test(pattern) || terms.length === 0 || terms.some((term) => names.includes(term));
}
