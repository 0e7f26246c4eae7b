import { reachable } from '../../graph/order.js';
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
import { locate, type Span } from '../../syntax/tree.js';
import type { Reporter } from '../report.js';

type Index = ReadonlyMap<string, readonly TypeDefinition[]>;

const keyOf = (kind: TypeKind, name: string): string => `${kind} ${name}`;

/** Finds the definition behind a type's name, as seen from the file in which the name is written. */
export class Names {
  /** Every type that is not built in. */
  readonly defined: TypeDefinition[] = [];
  private readonly homes = new Map<Span['source'], { document: Document; template: Template }>();
  private readonly indexes = new Map<Template, Index>();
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
    // xOpera pools the types of all files and ignores prefixes, so a file also sees what it did not import.
    return (
      this.findFrom(home.document, index, kind, name.text) ??
      this.findFrom(home.template.entry, index, kind, name.text) ??
      this.builtIn(kind, name.text) ??
      index.get(keyOf(kind, name.text))?.[0]
    );
  }

  /** The name by which types are told apart. It has a prefix only where another type has the same name. */
  fullName(type: TypeDefinition): string {
    return this.namesakesOf(type).length > 0 ? this.prefixedName(type) : type.name.text;
  }

  /** Its name after the prefix of its import, which no other import can change. */
  prefixedName(type: TypeDefinition): string {
    const home = this.homeOf(type.name);
    if (!home || this.namespaceOf(home.template.entry).has(home.document)) return type.name.text;
    const prefixed = home.template.documents.flatMap(({ imports }) => imports.filter(({ prefix }) => prefix));
    const route = prefixed.find(({ document }) => this.namespaceOf(document).has(home.document));
    return route ? `${route.prefix?.text}:${type.name.text}` : type.name.text;
  }

  namesakesOf(type: TypeDefinition): TypeDefinition[] {
    const home = this.homeOf(type.name);
    const all = home && this.indexes.get(home.template)!.get(keyOf(type.kind, type.name.text));
    return all?.filter((other) => other !== type) ?? [];
  }

  *spellings(kind: TypeKind, name: Name): Iterable<string> {
    const home = this.homeOf(name);
    const prefix = name.text.slice(0, name.text.lastIndexOf(':') + 1);
    const start = keyOf(kind, '');
    for (const key of home ? this.indexes.get(home.template)!.keys() : []) {
      if (key.startsWith(start)) yield* [prefix + key.slice(start.length), key.slice(start.length)];
    }
    for (const key of this.normative.keys()) if (key.startsWith(start)) yield key.slice(start.length);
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

  /** A file and all that it imports without a prefix. */
  private namespaceOf(document: Document): Set<Document> {
    return cached(this.namespaces, document, () =>
      reachable([document], ({ imports }) => imports.filter(({ prefix }) => !prefix).map((each) => each.document)),
    );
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
      for (const root of namesakes.length > 1 ? roots : []) {
        const [first, ...others] = namesakes.filter(({ name }) =>
          this.namespaceOf(root).has(this.homeOf(name)!.document),
        );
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
    if (!original || !type.name.text.startsWith('tosca.') || original.name.text !== type.name.text) return false;
    const implementsMore = type.interfaces.some(({ operations }) => operations.some((each) => each.implementation));
    const message = `'${type.name.text}' is a normative type, so this definition of it is not used.`;
    const hint = 'To add to it, derive a type of your own from it.';
    if (implementsMore) this.report.error(type.name, 'duplicate-name', message, hint);
    else this.report.warn(type.name, 'duplicate-name', message, hint);
    return true;
  }
}
