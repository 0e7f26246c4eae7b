import { posix } from 'node:path';
import { cached } from '../../support/cached.js';
import { ANYTHING, scanText, scanYaml, type Scan } from './mentions.js';
import { isInside, type ProjectSettings } from './settings.js';

const VAULT_HEADER = '$ANSIBLE_VAULT;';
const SCANNED_BYTES = 1024 * 1024;
const NOTHING: Scan = { isPlaybook: false, sections: [] };
const CONVENTIONAL_HOME =
  /^(?:.*?\/)??(roles|ansible_collections|group_vars|host_vars|library|module_utils|\w+_plugins)\//;
const ROLE_PARTS = ['tasks', 'handlers', 'defaults', 'vars', 'meta', 'files', 'templates'];
/** Only then do the keys in a plugin's text include all its names. */
const RETURNS_LITERAL = /\bdef\s+(?:filters|tests)\b(?:(?!\breturn\b)[^])*return\s*\{\s*['"](?:(?!\*\*)[^])*$/;
const COLLECTION = /^(?:.*?\/)??ansible_collections\/(\w+)\/(\w+)\//;

/** A module or another plugin, which is used where one of its names is. With no names, it always is. */
export interface Plugin {
  readonly path: string;
  readonly names: readonly string[];
}

export interface Collection {
  readonly folder: string;
  /** Its full name, and those of its modules, which Ansible may reach by a short name. */
  readonly names: readonly string[];
}

/** A project's files, by their paths from it, and what each is to Ansible. */
export class ProjectFiles {
  readonly plugins: Plugin[] = [];
  readonly moduleUtils: string[] = [];
  readonly collections: Collection[];
  private readonly below = new Map<string, string[]>();
  private readonly scans = new Map<string, Scan>();
  private readonly matches = new Map<string, readonly string[]>();

  constructor(
    private readonly contents: ReadonlyMap<string, Uint8Array>,
    readonly settings: ProjectSettings,
  ) {
    const collections = new Map<string, { folder: string; names: string[] }>();
    for (const path of contents.keys()) {
      for (let folder = path; folder !== '.';)
        cached(this.below, (folder = posix.dirname(folder)), () => []).push(path);
      const [folder, namespace, name] = COLLECTION.exec(path) ?? [];
      if (folder === undefined) this.notePlugin(path);
      else {
        const { names } = cached(collections, folder, () => ({
          folder: folder.slice(0, -1),
          names: [`${namespace}.${name}`],
        }));
        if (path.startsWith(`${folder}plugins/modules/`)) names.push(posix.parse(path).name);
      }
    }
    this.collections = [...collections.values()];
  }

  isFile(path: string): boolean {
    return this.contents.has(path);
  }

  /** The file at a path, or all below it. */
  at(path: string): readonly string[] {
    return this.isFile(path) ? [path] : (this.below.get(path) ?? []);
  }

  /**
   * What a path may mean if it is a folder or has a `*`. Roles, plugins and variable files have users of their own,
   * so they count only if the path spells out the folder that they are kept in.
   */
  candidates(pattern: string): readonly string[] {
    if (this.isFile(pattern)) return [pattern];
    const [start = '', ...rest] = pattern.split('*');
    const folder = rest.length === 0 ? pattern : posix.dirname(`${start}x`);
    if (!this.below.has(folder)) return [];
    return cached(this.matches, pattern, () => {
      const parts = [start, ...rest].map((part) => part.replace(/[^\w/]/g, '\\$&'));
      const shape = new RegExp(pattern === '.' ? '' : `^${parts.join('.*')}(/|$)`, 's');
      return this.at(folder).filter((path) => shape.test(path) && `${folder}/`.startsWith(this.homeOf(path)));
    });
  }

  /** The role that holds a file, if it lies where roles are kept. */
  roleOf(path: string): string | undefined {
    const configured = this.settings.roles.find((folder) => path.startsWith(`${folder}/`));
    const home = configured === undefined ? /^(?:.*\/)?roles\//.exec(path)?.[0] : `${configured}/`;
    const end = home === undefined ? -1 : path.indexOf('/', home.length);
    if (end < 0) return undefined;
    // Roles may be kept in folders of their own, as `roles/apps/web` is.
    for (let at = end; at >= 0; at = path.indexOf('/', at + 1))
      if (ROLE_PARTS.some((part) => this.below.has(`${path.slice(0, at)}/${part}`))) return path.slice(0, at);
    return path.slice(0, end);
  }

  text(path: string): string {
    const content = this.contents.get(path);
    return !content || content.length > SCANNED_BYTES || content.includes(0) ? '' : new TextDecoder().decode(content);
  }

  isEncrypted(path: string): boolean {
    return new TextDecoder().decode(this.contents.get(path)?.subarray(0, VAULT_HEADER.length)) === VAULT_HEADER;
  }

  holdsVault(path: string): boolean {
    const content = this.contents.get(path)!;
    return Buffer.from(content.buffer, content.byteOffset, content.length).includes(VAULT_HEADER);
  }

  scan(path: string): Scan {
    return cached(this.scans, path, () => {
      const role = this.roleOf(path);
      const part = role === undefined ? undefined : path.slice(role.length + 1).split('/')[0]!;
      if (part === 'tests' || part === 'molecule' || path.endsWith('.md')) return NOTHING;
      const holdsTasks = /(^|\/)(tasks|handlers|meta)\//.test(path);
      if (this.isEncrypted(path)) return holdsTasks ? ANYTHING : NOTHING;
      const text = this.text(path);
      const isYaml =
        /\.ya?ml$/.test(path) || /(^|\/)(tasks|defaults|(group_|host_)?vars)\/([^.]*|.*\.json)$/.test(path);
      if (!isYaml || part === 'files' || part === 'templates')
        return /^#!|\{[{%]/.test(text) || path.endsWith('.py') ? scanText(text) : NOTHING;
      const mayInclude = /\b(roles|dependencies|src|script|vars_files|(include|import)(_\w+)?)\s*[:=]/.test(text);
      return scanYaml(text, /(^|\/)meta\/main\b/.test(path)) ?? (mayInclude ? ANYTHING : scanText(text));
    });
  }

  /** The folder, with its slash, in which Ansible finds the file by itself. Empty for any other file. */
  private homeOf(path: string): string {
    const { roles, plugins } = this.settings;
    const configured = [...roles, ...plugins.map((plugin) => plugin.path)].find((folder) =>
      path.startsWith(`${folder}/`),
    );
    if (configured !== undefined) return `${configured}/`;
    // A folder of files to copy may have any name in it.
    const home = CONVENTIONAL_HOME.exec(path)?.[0] ?? '';
    return /(^|\/)(files|templates)\//.test(home) ? '' : home;
  }

  private notePlugin(path: string): void {
    const configured = this.settings.plugins.find(
      (plugin) => isInside(plugin.path) && path.startsWith(`${plugin.path}/`),
    );
    const kind =
      configured?.kind ??
      (this.roleOf(path) ? undefined : /(?:^|\/)(library|module_utils|\w+_plugins)\//.exec(path)?.[1]);
    if (kind === undefined || kind === 'callback_plugins' || posix.basename(path).startsWith('.')) return;
    if (kind === 'module_utils') this.moduleUtils.push(path);
    else if (kind === 'vars_plugins') this.plugins.push({ path, names: [] });
    else if (kind === 'filter_plugins' || kind === 'test_plugins')
      this.plugins.push({
        path,
        names: RETURNS_LITERAL.test(this.text(path)) ? (this.text(path).match(/\w+(?=['"]\s*:)/g) ?? []) : [],
      });
    else this.plugins.push({ path, names: [posix.parse(path).name] });
  }
}
