import { parseAllDocuments } from 'yaml';

/** A name in an Ansible file. Each part of it that is computed at run time is a `*`. */
export interface Mention {
  /** A `word` is any other text, which counts only if it turns out to be a path in the project. */
  readonly kind: 'role' | 'playbook' | 'file' | 'word';
  readonly name: string;
  /** Where a variable at its start says that it begins. Otherwise Ansible searches for it. */
  readonly anchor?: 'role' | 'project';
}

/** A play, or the whole of a file that is no playbook. */
export interface Section {
  /** The play's host pattern. */
  readonly hosts?: string;
  readonly mentions: readonly Mention[];
  /** Its identifiers and their dotted pairs, among which are the plugins and collections that it calls. */
  readonly identifiers: ReadonlySet<string>;
}

export interface Scan {
  readonly isPlaybook: boolean;
  readonly sections: readonly Section[];
}

type Mapping = Readonly<Record<string, unknown>>;

/** What a file that cannot be read might name. */
export const ANYTHING: Scan = {
  isPlaybook: false,
  sections: [{ mentions: [mention('role', '*'), mention('file', '*')], identifiers: new Set() }],
};

const INCLUDES = /^(include|include_tasks|import_tasks|include_vars|script)$/;
const READS_SOURCE = /^((win_)?(copy|template)|unarchive|assemble|synchronize|patch|uri|k8s|net_put|\w+_config)$/;
const FILE_LISTS = /^(vars_files|with_(.*\.)?(file|fileglob|filetree|first_found|template))$/;
const FILE_LOOKUP = String.raw`\b(?:lookup|query|q)\(\s*['"](?:\w+\.\w+\.)?(?:file|fileglob|filetree|first_found|template|unvault)['"]\s*,`;
const JINJA_INCLUDE = String.raw`\{%[-+]?\s*(?:include|import|from|extends)\b`;
/** Captures a first argument's leading literal, and whether the argument goes on. */
const JINJA_FILE = new RegExp(
  String.raw`(?:${FILE_LOOKUP}|${JINJA_INCLUDE})\s*(?:(['"])(.*?)\1\s*([+~%.]?)(?!\}))?`,
  'g',
);

/** These take their file among other terms. Captures those. */
const TABLE_LOOKUP = /\b(?:lookup|query|q)\(\s*['"](?:\w+\.\w+\.)?(?:ini|csvfile)['"]\s*,([^)]*)/g;
const COMMAND_LOOKUP = /\b(?:lookup|query|q)\(\s*['"](?:\w+\.\w+\.)?(?:pipe|lines)['"]/;
const RUNS_COMMAND = /^(command|shell|raw|with_lines)$/;

/** A playbook, or a file of tasks or variables. Unset if it is not YAML. */
export function scanYaml(text: string, isRoleMeta: boolean): Scan | undefined {
  const data = parse(text);
  if (!data) return undefined;
  const items = data.flat();
  const isPlay = (item: unknown): boolean =>
    isMapping(item) && Object.keys(item).some((key) => key === 'hosts' || shortName(key) === 'import_playbook');
  const isPlaybook = Array.isArray(data[0]) && items.some(isPlay);
  const sections = (isPlaybook ? items : [data]).map((part): Section => {
    const found = new Collector(isRoleMeta);
    found.visit(part);
    const hosts = isPlaybook && isMapping(part) && part.hosts !== undefined ? textsIn(part.hosts).join(',') : undefined;
    return { hosts, mentions: found.mentions, identifiers: identifiersIn(found.texts.join(' ')) };
  });
  return { isPlaybook, sections };
}

/** A template, script or plugin. */
export function scanText(text: string): Scan {
  const mentions = [...jinjaFiles(text), ...(text.startsWith('#!') ? words(text) : [])];
  return { isPlaybook: false, sections: [{ mentions, identifiers: identifiersIn(text) }] };
}

class Collector {
  readonly mentions: Mention[] = [];
  readonly texts: string[] = [];
  /** An alias can make a value contain itself. */
  private readonly seen = new Set<unknown>();

  constructor(private readonly isRoleMeta: boolean) {}

  visit(value: unknown): void {
    if (typeof value === 'string') {
      this.texts.push(value);
      for (const found of [...jinjaFiles(value), ...words(value)]) this.mentions.push(found);
    }
    if (typeof value !== 'object' || value === null || this.seen.has(value)) return;
    this.seen.add(value);
    for (const [key, item] of Object.entries(value)) {
      if (isMapping(value)) this.readKey(key, item, value);
      this.visit(item);
    }
  }

  private readKey(key: string, value: unknown, holder: Mapping): void {
    this.texts.push(key);
    if ((key === 'roles' && 'hosts' in holder) || (key === 'dependencies' && this.isRoleMeta)) {
      for (const role of [value].flat())
        this.add('role', isMapping(role) ? (role.role ?? role.name ?? role.src) : role);
    } else if (FILE_LISTS.test(key)) this.add('file', value);
    else if (key === 'action' || key === 'local_action') {
      const [module = '', ...rest] = textsIn(isMapping(value) ? value.module : value)
        .join()
        .split(' ');
      this.readTask(shortName(module), isMapping(value) ? value : rest.join(' '), holder);
    } else this.readTask(shortName(key), value, holder);
  }

  private readTask(module: string, given: unknown, task: Mapping): void {
    const argument = (...names: string[]): unknown[] => {
      const sources = [given, task.args].map((part) => (typeof part === 'string' ? argumentsIn(part) : part));
      return sources.flatMap((source) => (isMapping(source) ? names.map((name) => source[name]) : []));
    };
    if (module === 'include_role' || module === 'import_role') this.add('role', argument('name', 'role', ''), task);
    else if (module === 'import_playbook') this.add('playbook', argument(''));
    else if (RUNS_COMMAND.test(module))
      for (const word of textsIn([given, task.args]).flatMap(commandWords)) this.mentions.push(word);
    else if (INCLUDES.test(module)) this.add('file', argument('', 'file', 'dir', 'cmd'), task);
    else if (READS_SOURCE.test(module) && !/^(yes|true)$/i.test(textsIn(argument('remote_src')).join()))
      this.add(
        'file',
        argument('src', 'template', ...(typeof given === 'string' && /^\{\{[^=]*$/.test(given) ? [''] : [])),
        task,
      );
  }

  private add(kind: Mention['kind'], names: unknown, task: Mapping = {}): void {
    const loop = task.loop ?? task.with_items;
    for (const name of textsIn(names)) {
      const isItem = /^\{\{\s*item(\.\w+)?\s*\}\}$/.test(name);
      // The list of files is read where it stands.
      if (isItem && kind === 'file' && Object.keys(task).some((key) => FILE_LISTS.test(key))) continue;
      for (const each of isItem && Array.isArray(loop) ? textsIn(loop) : [name])
        this.mentions.push(mention(kind, each));
    }
  }
}

function parse(text: string): unknown[] | undefined {
  const documents = parseAllDocuments(text, { schema: 'failsafe', uniqueKeys: false, merge: true, logLevel: 'silent' });
  if (documents.some(({ errors }) => errors.length > 0)) return undefined;
  try {
    return documents.map((document) => document.toJS({ maxAliasCount: 10_000 }) as unknown);
  } catch {
    // An alias names no anchor, or there are too many.
    return undefined;
  }
}

function mention(kind: Mention['kind'], text: string): Mention {
  const [, variable, rest = text] =
    /^\{\{\s*(role_path|playbook_dir|inventory_dir)\s*\}\}(?:\/|$)(.*)/s.exec(text) ?? [];
  const name = rest.replace(/\{\{.*?\}\}|\{%.*%\}|\?|\[.*?\]/gs, '*').replace(/\*+/g, '*');
  return variable ? { kind, name: name || '.', anchor: variable === 'role_path' ? 'role' : 'project' } : { kind, name };
}

/** Splits at white space and punctuation, but not inside an expression. */
function words(text: string): Mention[] {
  const outer = text.match(/(?:\{\{.*?\}\}|[^\s"'`=,;:|&<>()])+/gs) ?? [];
  const quoted = text.includes('{{') ? (text.match(/(?<=['"=])[\w./-]+(?=['"\s])/g) ?? []) : [];
  const paths = [...outer, ...quoted].filter((word) => word.length < 1024 && /[./]|_(dir|path)\b/.test(word));
  // A computed directory, such as `{{ playbook_dir | dirname }}`, may be any in the project.
  const computed = /\{\{(?!\s*\w+\s*\}\})[^}]*\b(playbook_dir|inventory_dir)\b/;
  return paths.map((word) => mention(computed.test(word) ? 'file' : 'word', word));
}

/** In a command, a word with no dot or slash may be a file too, as in `cat VERSION`. */
function commandWords(text: string): Mention[] {
  return (text.match(/\w[\w-]*/g) ?? []).map((word) => mention('word', word));
}

function jinjaFiles(text: string): Mention[] {
  const named = [...text.matchAll(JINJA_FILE)].map(([, , literal, goesOn]) =>
    literal === undefined ? '*' : goesOn ? `${literal.replace(/[%{].*/, '')}*` : literal,
  );
  const tables = [...text.matchAll(TABLE_LOOKUP)].map(
    ([, terms]) => /(?:,\s*file\s*=\s*['"]|[^,\s]\s+file=)([\w./-]+)(?:['"](?!\s*[~+%.])|\s)/.exec(terms!)?.[1] ?? '*',
  );
  const files = [...named, ...tables].map((name) => mention('file', name));
  return COMMAND_LOOKUP.test(text) ? [...files, ...commandWords(text)] : files;
}

/** `name=value` pairs, with the first free word under the name ''. */
function argumentsIn(text: string): Mapping {
  const pairs = (text.match(/(?:\{\{.*?\}\}|"[^"]*"|'[^']*'|\S)+/gs) ?? []).map((word) => {
    const [, name = '', value = ''] = /^(?:(\w+)=)?(.*)$/s.exec(word)!;
    return [name, value.replace(/^(["'])(.*)\1$/s, '$2')];
  });
  return Object.fromEntries(pairs.reverse()) as Mapping;
}

function identifiersIn(text: string): Set<string> {
  const pairs = [...text.matchAll(/\b(?=(\w+\.\w+))/g)].map(([, pair]) => pair!);
  return new Set([...(text.match(/\w+/g) ?? []), ...pairs]);
}

function textsIn(value: unknown, seen = new Set<unknown>()): string[] {
  if (typeof value === 'string') return value === '' ? [] : [value];
  if (typeof value !== 'object' || value === null || seen.has(value)) return [];
  seen.add(value);
  return Object.values(value).flatMap((item) => textsIn(item, seen));
}

function shortName(module: string): string {
  return module.slice(module.lastIndexOf('.') + 1);
}

function isMapping(value: unknown): value is Mapping {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
