import { didYouMean } from '../../diagnostics/suggest.js';
import { cached } from '../../support/cached.js';
import { groupBy } from '../../support/group-by.js';
import type {
  Definitions,
  Document,
  Name,
  NormativeType,
  Template,
  TypeDefinition,
  TypeKind,
} from '../../syntax/definitions.js';
import { SIMPLE_PROFILE, findVisible, namespaceOf, prefixesFrom } from '../../syntax/namespaces.js';
import { isTosca2, locate, type Span } from '../../syntax/tree.js';
import type { Schema } from '../../values/schema.js';
import type { Reporter } from '../report.js';
import { PRIMITIVES, TOSCA_2_PRIMITIVES } from './primitives.js';

type Index = ReadonlyMap<string, readonly TypeDefinition[]>;

const keyOf = (kind: TypeKind, name: string): string => `${kind} ${name}`;

/** Finds the definition behind a type's name, as seen from the file in which the name is written. */
export class Names {
  /** Every type that is not built in. */
  readonly defined: TypeDefinition[] = [];
  private readonly homes = new Map<Span['source'], { document: Document; template: Template }>();
  private readonly indexes = new Map<Template, Index>();
  private readonly prefixes = new Map<Template, Map<Document, string>>();
  private readonly namespaces = new Map<Document, Set<Document>>();
  private readonly found = new Map<Span['source'], Map<TypeKind, Map<string, TypeDefinition | undefined>>>();
  private readonly normative = new Map<string, NormativeType>();

  constructor(
    definitions: Definitions,
    private readonly report: Reporter,
  ) {
    for (const type of definitions.normative) {
      for (const name of type.names) this.normative.set(keyOf(type.kind, name), type);
    }
    const { template, substitutes, inventory } = definitions;
    for (const each of [...(inventory ? [inventory] : []), ...substitutes, template]) this.add(each);
  }

  /** Unset for a built-in definition. */
  homeOf(span: Span): { readonly document: Document; readonly template: Template } | undefined {
    return this.homes.get(span.source);
  }

  builtIn(kind: TypeKind, name: string): TypeDefinition | undefined {
    return this.normative.get(keyOf(kind, name))?.read();
  }

  find(kind: TypeKind, name: Name): TypeDefinition | undefined {
    const inFile = cached(this.found, name.source, () => new Map());
    const ofKind = cached(inFile, kind, () => new Map());
    return cached(ofKind, name.text, () => this.search(kind, name));
  }

  private search(kind: TypeKind, name: Name): TypeDefinition | undefined {
    const home = this.homeOf(name);
    if (!home) return this.builtIn(kind, name.text);
    const index = this.indexes.get(home.template)!;
    if (isTosca2(name))
      return findVisible(home.document, name.text, (file, rest) => this.definedIn(file, index, kind, rest));
    // xOpera pools the types of all files and ignores prefixes, so a file also sees what it did not import.
    return (
      this.findFrom(home.document, index, kind, name.text) ??
      this.findFrom(home.template.entry, index, kind, name.text) ??
      this.builtIn(kind, name.text) ??
      index.get(keyOf(kind, name.text))?.[0]
    );
  }

  /** Unset if the name is that of a data type, or of nothing. */
  primitive(name: Name): Schema | undefined {
    if (!isTosca2(name)) return PRIMITIVES.get(name.text);
    const ofProfile = (file: Document, rest: string): Schema | undefined =>
      file === SIMPLE_PROFILE && rest !== 'null' ? PRIMITIVES.get(rest) : undefined;
    return (
      TOSCA_2_PRIMITIVES.get(name.text) ??
      (this.find('data', name) ? undefined : findVisible(this.homeOf(name)!.document, name.text, ofProfile))
    );
  }

  /** The Simple profile has the normative types under their short names. */
  private definedIn(file: Document, index: Index, kind: TypeKind, name: string): TypeDefinition | undefined {
    if (file === SIMPLE_PROFILE) return /^tosca[.:]/.test(name) ? undefined : this.builtIn(kind, name);
    return index.get(keyOf(kind, name))?.find((type) => this.homeOf(type.name)!.document === file);
  }

  /** The name by which types are told apart. It has a prefix only where another type has the same name. */
  fullName(type: TypeDefinition): string {
    return this.namesakesOf(type).length > 0 ? this.prefixedName(type) : type.name.text;
  }

  /** Its name after the prefixes of its import, which no other import can change. */
  prefixedName(type: TypeDefinition): string {
    const home = this.homeOf(type.name);
    if (!home) return type.name.text;
    const { document, template } = home;
    if (isTosca2(type.name)) {
      const prefix = cached(this.prefixes, template, () => prefixesFrom(template.entry)).get(document) ?? '';
      const isHidden = this.namesakesOf(type).some((other) => this.hides(other, type));
      return `${prefix}${isHidden ? `${document.profile ?? document.file.replace(/^.*\//, '')}:` : ''}${type.name.text}`;
    }
    if (this.namespaceOf(template.entry).has(document)) return type.name.text;
    const prefixed = template.documents.flatMap(({ imports }) => imports.filter(({ prefix }) => prefix));
    const route = prefixed.find((each) => this.namespaceOf(each.document).has(document));
    return route ? `${route.prefix?.text}:${type.name.text}` : type.name.text;
  }

  /** In TOSCA 2.0 a file's own type hides the one of that name in what it imports. */
  private hides(type: TypeDefinition, other: TypeDefinition): boolean {
    const [own, theirs] = [type, other].map(({ name }) => this.homeOf(name)!.document) as [Document, Document];
    return isTosca2(type.name) && this.namespaceOf(own).has(theirs) && !this.namespaceOf(theirs).has(own);
  }

  namesakesOf(type: TypeDefinition): TypeDefinition[] {
    const home = this.homeOf(type.name);
    const all = home && this.indexes.get(home.template)!.get(keyOf(type.kind, type.name.text));
    return all?.filter((other) => other !== type) ?? [];
  }

  *spellings(kind: TypeKind, name: Name): Iterable<string> {
    const home = this.homeOf(name);
    if (home && isTosca2(name)) return yield* this.visibleNames(kind, home.document);
    const prefix = name.text.slice(0, name.text.lastIndexOf(':') + 1);
    const start = keyOf(kind, '');
    for (const key of home ? this.indexes.get(home.template)!.keys() : []) {
      if (key.startsWith(start)) yield* [prefix + key.slice(start.length), key.slice(start.length)];
    }
    for (const key of this.normative.keys()) if (key.startsWith(start)) yield key.slice(start.length);
  }

  private *visibleNames(kind: TypeKind, document: Document): Iterable<string> {
    const start = keyOf(kind, '');
    for (const [file, prefix] of prefixesFrom(document)) {
      for (const type of file.types) if (type.kind === kind) yield prefix + type.name.text;
      for (const key of file === SIMPLE_PROFILE ? this.normative.keys() : [])
        if (key.startsWith(start) && !key.startsWith(`${start}tosca`)) yield prefix + key.slice(start.length);
    }
  }

  /** How a TOSCA 2.0 file can name a type that it wrote in another way. */
  respelling(kind: TypeKind, name: Name): string | undefined {
    const bare = name.text.slice(name.text.lastIndexOf(':') + 1);
    const short = this.normative.get(keyOf(kind, bare))?.names[0] ?? bare;
    const meant = [...this.spellings(kind, name)].find((each) =>
      [bare, short].some((end) => each === end || each.endsWith(`:${end}`)),
    );
    if (meant) return didYouMean(meant);
    const isSimple = this.builtIn(kind, bare) ?? (kind === 'data' && PRIMITIVES.has(bare));
    return isSimple
      ? `TOSCA 2.0 has no such type built in. Import 'profile: ${SIMPLE_PROFILE.profile}' and write '${short}', or define it.`
      : undefined;
  }

  private findFrom(document: Document, index: Index, kind: TypeKind, name: string): TypeDefinition | undefined {
    const visible = this.namespaceOf(document);
    const own = index.get(keyOf(kind, name))?.find((type) => visible.has(this.homeOf(type.name)!.document));
    const colon = name.indexOf(':');
    if (own || colon < 0) return own;
    const routes = [...visible].flatMap(({ imports }) =>
      imports.filter(({ prefix }) => prefix?.text === name.slice(0, colon)),
    );
    const rest = name.slice(colon + 1);
    for (const route of new Set(routes.map((each) => each.document))) {
      const found = this.findFrom(route, index, kind, rest);
      if (found) return found;
    }
    // The prefix may be that of the normative profile, which is built in.
    return routes.length > 0 && !rest.includes(':') ? this.builtIn(kind, rest) : undefined;
  }

  private namespaceOf(document: Document): Set<Document> {
    return cached(this.namespaces, document, () => namespaceOf(document));
  }

  private add(template: Template): void {
    for (const document of template.documents) this.homes.set(document.version.source, { document, template });
    const types = template.documents.flatMap((document) => document.types).filter((type) => !this.restates(type));
    for (const type of types) this.defined.push(type);
    const index = groupBy(types, (type) => keyOf(type.kind, type.name.text));
    this.indexes.set(template, index);
    const prefixed = template.documents.flatMap(({ imports }) => imports.filter(({ prefix }) => prefix));
    const roots = [template.entry, ...prefixed.map(({ document }) => document)];
    for (const namesakes of index.values()) {
      for (const { kind, name } of namesakes.filter((type) => namesakes.some((other) => this.hides(type, other)))) {
        const message = `The ${kind} type '${name.text}' hides the imported one of that name.`;
        this.report.warn(name, 'not-standard', message, "Give the import a 'namespace'.");
      }
      for (const root of namesakes.length > 1 ? roots : []) {
        const visible = namesakes.filter(({ name }) => this.namespaceOf(root).has(this.homeOf(name)!.document));
        const [first, ...others] = visible.filter((type) => !visible.some((other) => this.hides(other, type)));
        for (const { kind, name } of others) this.reportDuplicate(`${kind} type`, name, first!.name);
      }
    }
  }

  reportDuplicate(what: string, name: Name, first: Span): void {
    const { file, line } = locate(first);
    this.report.error(name, 'duplicate-name', `The ${what} '${name.text}' is already defined at ${file}:${line}.`);
  }

  /** Exported type libraries often carry copies of the normative types. A copy may add nothing. */
  private restates(type: TypeDefinition): boolean {
    const original = this.builtIn(type.kind, type.name.text);
    if (
      !original ||
      isTosca2(type.name) ||
      !type.name.text.startsWith('tosca.') ||
      original.name.text !== type.name.text
    )
      return false;
    const implementsMore = type.interfaces.some(({ operations }) => operations.some((each) => each.implementation));
    const message = `'${type.name.text}' is a normative type, so this definition of it is not used.`;
    const hint = 'To add to it, derive a type of your own from it.';
    if (implementsMore) this.report.error(type.name, 'duplicate-name', message, hint);
    else this.report.warn(type.name, 'duplicate-name', message, hint);
    return true;
  }
}
