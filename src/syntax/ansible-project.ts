import type { Diagnostic } from '../diagnostics/diagnostic.js';
import type { ProjectUse } from '../model/project.js';

/** A host as the inventory has it. */
export interface ProjectHost {
  readonly name: string;
  readonly groups: readonly string[];
}

export interface PlaybookUse {
  readonly project: ProjectUse;
  readonly warnings: readonly Diagnostic[];
}

/** The folder that `opera.ansible_project` names, read already. */
export interface AnsibleProject {
  /** A path from the template's root as one from the project. Unset if it lies outside. */
  pathOf(fromRoot: string): string | undefined;
  /** Whether a file or folder is there, and not left out. */
  has(path: string): boolean;
  /** What a playbook depends on when it runs on a host. `named` are further paths, which the template gives. */
  use(playbook: string, host: ProjectHost, named: readonly string[]): PlaybookUse;
}
