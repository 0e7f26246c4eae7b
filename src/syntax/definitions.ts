import type { Budget } from '../diagnostics/budget.js';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import type { FileRef } from '../model/sources.js';
import type { AnsibleProject } from './ansible-project.js';
import type { TopologyTemplate } from './template-definitions.js';
import type { FileReference, FunctionDefinition, Name, TypeDefinition, TypeKind } from './type-definitions.js';

export type * from './ansible-project.js';
export type * from './template-definitions.js';
export type * from './type-definitions.js';

// What templates say, in no dialect's spelling. Short forms are expanded; names are not yet looked up, and values
// are still YAML. A part that breaks the grammar has been reported and is left out, so the rest can be checked.

export type Dialect = '1.0' | '1.1' | '1.2' | '1.3' | '2.0-draft' | '2.0';

export interface Import {
  readonly document: Document;
  /** The imported names are written `prefix:name`. */
  readonly prefix?: Name;
  readonly namespaceUri?: string;
}

export interface Repository {
  readonly name: Name;
  readonly url: string;
}

/** One file. Within a `Template` each file is one object, and imports may form cycles. */
export interface Document {
  /** The path as a user would type it, or a URL. */
  readonly file: string;
  readonly dialect: Dialect;
  readonly namespace?: string;
  /** The name under which it is imported as a profile. */
  readonly profile?: string;
  readonly imports: readonly Import[];
  readonly repositories: readonly Repository[];
  /** Of all eight kinds, in the order written. */
  readonly types: readonly TypeDefinition[];
  readonly functions: readonly FunctionDefinition[];
  readonly topology?: TopologyTemplate;
  /** The `tosca_definitions_version`, for reports about the file as a whole. */
  readonly version: Name;
}

/** An entry file with all that it imports. */
export interface Template {
  readonly entry: Document;
  /** The entry first, then the others as they were reached. */
  readonly documents: readonly Document[];
  /** An import could not be read, which has been reported. An unknown type is then not worth another error. */
  readonly incomplete: boolean;
}

export type FileLookup =
  | { readonly kind: 'found'; readonly file: FileRef }
  /** Not downloaded. `file` stands in for it; if its content is needed, `url` goes into `neededUrls`. */
  | { readonly kind: 'remote'; readonly file: FileRef; readonly url: string }
  /** Missing, outside the root, a link, too large, or a failed download. Located, and not yet reported. */
  | { readonly kind: 'unusable'; readonly problem: Diagnostic; readonly missing: boolean };

export interface FileTable {
  readonly hasProjects: boolean;
  lookup(reference: FileReference): FileLookup;
  /** The innermost Ansible project that holds a found file. */
  projectOf(file: FileRef): AnsibleProject | undefined;
  /**
   * In lower-case hex, for the found file of an artifact that has a `checksum`. The algorithm is spelt as in TOSCA
   * (`SHA-256`, `md5`). Unset if the algorithm is unknown, or the file is a folder or was not found.
   */
  checksum(reference: FileReference, algorithm: string): string | undefined;
}

/** A template uses few of the normative types, so each is read when it is first needed. */
export interface NormativeType {
  readonly kind: TypeKind;
  /** Its full name and its aliases. */
  readonly names: readonly string[];
  /** Always the same object. */
  read(): TypeDefinition;
}

/** The resolver's whole input. */
export interface Definitions {
  readonly template: Template;
  /** Given with `--substitute`. Imported ones are among the template's documents. */
  readonly substitutes: readonly Template[];
  readonly inventory?: Template;
  /** Every document sees these, but one in final TOSCA 2.0 only through the Simple profile. */
  readonly normative: readonly NormativeType[];
  readonly files: FileTable;
  /** What reading has left of it. Each resolution spends a fork. */
  readonly budget: Budget;
}
