import type { Diagnostic, Location } from '../diagnostics/diagnostic.js';
import type { ContentReader, SourceSet, Sources } from '../model/sources.js';
import type { Binding, DeployedNode, Topology } from '../model/topology.js';
import type { Entries } from '../values/value.js';

/** A template, folder or zip on disk, or the copy that a revision holds. */
export type TemplateSource = { readonly path: string } | { readonly stored: SourceSet };

/** Later layers override earlier ones, input by input. */
export type InputLayer =
  /** A YAML or JSON file. */
  | { readonly kind: 'file'; readonly name: string; readonly content: Uint8Array }
  /** `--input name=text`: taken as it is for a textual type, and read as YAML otherwise. */
  | {
      readonly kind: 'text';
      readonly name: string;
      readonly text: string;
      readonly from: string;
      readonly optional?: true;
      readonly sensitive?: true;
    }
  /** Typed already, by an earlier run or by a program. With `optional`, undeclared names are dropped. */
  | { readonly kind: 'values'; readonly values: Entries; readonly from: string; readonly optional?: true };

/** What `ansible-vault` wrote, and where it was found. */
export interface Vaulted {
  readonly text: string;
  readonly location: Location;
}

/** Decrypts each, or throws an `OperaError`. `project` is the folder whose `ansible.cfg` applies. */
export type VaultOpener = (vaulted: readonly Vaulted[], project?: string) => Promise<Uint8Array[]>;

export interface LoadRequest {
  /** `validate` accepts a file of types alone, opens no artifact URL, and wants required inputs only if any were given. */
  readonly purpose: 'validate' | 'deploy';
  readonly template: TemplateSource;
  readonly substitutes: readonly TemplateSource[];
  readonly inventory?: TemplateSource;
  /** The folders in which profiles are sought, in turn. */
  readonly profilePaths: readonly TemplateSource[];
  readonly inputs: readonly InputLayer[];
  /** The inputs files and keys of every environment, which no Ansible project may store. */
  readonly privateFiles?: readonly string[];
  /** Required inputs that have no value get null, as xOpera deploys without those that it does not come to read. */
  readonly fillsMissingInputs?: true;
  readonly openVaults: VaultOpener;
  /** Whether Ansible may expand supplied inputs. Left open, an input that holds a lookup is refused. */
  readonly inputsJinja?: boolean;
  readonly lenient: boolean;
  readonly allowDangling: boolean;
  readonly offline: boolean;
  /** Read for the proxy variables. */
  readonly env: NodeJS.ProcessEnv;
  /** What is deployed now. A binding that still matches is kept, under the same id. */
  readonly bindings: readonly Binding[];
  /** The nodes that are deployed now, in the order of their declaration. */
  readonly deployedNodes?: readonly DeployedNode[];
  /** Earlier downloads, used in place of their URLs for a stored template and when offline. */
  readonly downloads: Sources['downloads'];
  /** Reads the files of stored sources and downloads. */
  readonly readStored: ContentReader;
  /** Gives the name under which a file's content is kept. */
  readonly digestOf: (content: Uint8Array) => string;
  /** Called once, as early as it is known that a template names a playbook. */
  readonly onPlaybookSeen?: () => void;
}

export interface Loaded {
  readonly topology: Topology;
  readonly sources: Sources;
  /** Reads any file of `sources`, as it was when it was loaded. */
  readonly readContent: ContentReader;
  readonly warnings: readonly Diagnostic[];
}
