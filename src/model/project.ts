import type { FileRef } from './sources.js';

/** How an operation's playbook runs from an Ansible project. Paths start at the project's folder. */
export interface ProjectUse {
  /** The whole project. */
  readonly folder: FileRef;
  /** The parts of it that the operation depends on, besides its playbook. */
  readonly uses: readonly FileRef[];
  readonly playbook: string;
  /** The inventory groups of the host that it runs on. */
  readonly groups: readonly string[];
  /** Where the inventory's `group_vars` and `host_vars` are, weakest first. */
  readonly variableFolders: readonly string[];
  /** Never stored, and used where the project really is: password files, Ansible's log and cache, and paths above it. */
  readonly linked: readonly string[];
  /** The files with encrypted content that it depends on. Ansible is certain to open a `required` one. */
  readonly vaults: readonly { readonly path: string; readonly required: boolean }[];
}

/** What a node adds to the inventories of a project. */
export interface InventoryEntry {
  /** It is a Compute node. Any other node only puts its machine in `groups`. */
  readonly isHost: boolean;
  readonly groups: readonly string[];
}

/** A name as a host or group, without the characters that have a meaning in Ansible's patterns. */
export function inventoryName(name: string): string {
  return name.replace(/[^\p{L}\p{N}_.-]/gu, '_');
}
