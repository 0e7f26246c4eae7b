/** The documents of a state, as they are in memory. `format/` says how each is stored. */
import type { Sources } from '../model/sources.js';
import type { Behaviour } from '../model/topology.js';
import type { LastCommand } from '../records/status.js';
import type { Entries } from '../values/value.js';

export const KEYS = {
  header: 'header',
  rootFile: 'root_file',
  inputs: 'inputs',
  instance: 'instances/',
  record: 'records/',
  shared: 'shared/',
  revision: 'revisions/',
  run: 'runs/',
} as const;

/** Whether it is one of the documents that xOpera also has. These are never encrypted. */
export const isXoperaKey = (key: string): boolean =>
  key === KEYS.rootFile || key === KEYS.inputs || key.startsWith(KEYS.instance);

export interface Encryption {
  readonly salt: string;
  /** A known text, sealed, which tells a wrong passphrase from damage. */
  readonly check: string;
  /** Ends the names of the logs that this key sealed. A key from format 1 has none. */
  readonly keyId?: string;
}

/** It is never encrypted, as it says how the rest is. */
export interface Header {
  readonly format: number;
  /** Tells this deployment from all others. */
  readonly lineage: string;
  /** Changes with every commit that a plan could depend on. */
  readonly version: string;
  /** One id for each of the latest writers, oldest first. It shows whether one copy of a state grew from another. */
  readonly trail: readonly string[];
  readonly encryption?: Encryption;
  /** The revision that the latest deploy or update aimed at. */
  readonly revision?: number;
  readonly last?: LastCommand;
  /** The environment that it belongs to, once one has written to it. */
  readonly environment?: string;
}

export interface Settings {
  readonly lenient: boolean;
  readonly allowDangling: boolean;
  readonly inputsJinja?: boolean;
}

/** All that went into one topology. The files themselves are blobs, named by their content. */
export interface Recipe {
  readonly sources: Sources;
  /** The template's path as it was typed. */
  readonly rootFile: string;
  readonly inputs: Entries;
  /** The names of the inputs that are never stored, if there are any. */
  readonly ephemeral?: readonly string[];
  readonly settings: Settings;
  /** Where the local state folder was, so that a project that is moved or copied finds its own files. */
  readonly home?: string;
  /** It was rolled back to, so the file at its original path is not what is meant. */
  readonly pinned?: true;
}

/** A recipe, and what commands need of its topology without loading it. */
export interface Revision extends Behaviour {
  readonly recipe: Recipe;
  /** Node ids in declaration order. */
  readonly order: readonly string[];
}

export interface Run {
  readonly command: string;
  readonly user: string;
  readonly started: string;
  readonly ended?: string;
  /** Absent while it runs, and for ever if it was killed. */
  readonly outcome?: 'succeeded' | 'failed' | 'interrupted';
  readonly error?: string;
  readonly revision?: number;
  readonly changes: readonly { readonly id: string; readonly action: string; readonly renamedFrom?: string }[];
}

/** What one operation printed, with secrets scrubbed. */
export interface OperationLog {
  readonly instance: string;
  readonly operation: string;
  readonly ok: boolean;
  readonly seconds: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** What a saved plan was made from. Planning is pure, so the same state and recipe give the same plan again. */
export interface PlanBody {
  readonly stateVersion: string;
  /** Absent for a local folder. Empty states all have one version, so only this tells them apart. */
  readonly deployment?: string;
  readonly environment?: string;
  /** Absent for an undeploy. */
  readonly revision?: Recipe;
  /** Base64, by digest. */
  readonly contents: Readonly<Record<string, string>>;
  readonly steering: {
    readonly targets?: readonly string[];
    readonly exclude?: readonly string[];
    readonly replace?: readonly string[];
    readonly onImmutable?: 'replace' | 'error' | 'warn' | 'ignore';
  };
  readonly changes: readonly string[];
}
