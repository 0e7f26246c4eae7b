/** Format 2's documents, other than records. */
import type { HeaderV1, LogV1, PlanBodyV1, RecipeV1, RunV1 } from './v1.js';
import type { FileEntryV2, OutputV2, TriggerV2, WorkflowV2 } from './v2-topology.js';
import type { Pairs, ValueV2 } from './v2-values.js';

/** A record, revision, run or log says which format it is in, so it can be read even if the header is lost. */
export interface MarkedV2<Data> {
  readonly format: 2;
  readonly data: Data;
}

/** `header` */
export interface HeaderV2 extends Omit<HeaderV1, 'encryption'> {
  readonly encryption?: { readonly salt: string; readonly check: string; readonly keyId?: string };
  readonly environment?: string;
}

interface SourceSetV2 extends Omit<RecipeV1['sources']['template'], 'files'> {
  readonly files: readonly FileEntryV2[];
}

export interface RecipeV2 {
  readonly sources: {
    readonly template: SourceSetV2;
    readonly substitutes: readonly SourceSetV2[];
    readonly inventory?: SourceSetV2;
    readonly profiles: readonly SourceSetV2[];
    readonly downloads: RecipeV1['sources']['downloads'];
  };
  readonly rootFile: string;
  readonly inputs: Pairs<ValueV2>;
  readonly ephemeral?: readonly string[];
  readonly settings: RecipeV1['settings'];
  readonly home?: string;
  readonly pinned?: true;
}

/** `revisions/<number>` */
export interface RevisionV2 {
  readonly recipe: RecipeV2;
  readonly order: readonly string[];
  readonly outputs: readonly OutputV2[];
  readonly workflows: readonly WorkflowV2[];
  readonly triggers: readonly TriggerV2[];
}

/** `runs/<number>` */
export interface RunV2 extends Omit<RunV1, 'changes'> {
  readonly changes: readonly { readonly id: string; readonly action: string; readonly renamedFrom?: string }[];
}

/** The blob `log-<run>-<index>` */
export type LogV2 = LogV1;

export interface PlanBodyV2 extends Omit<PlanBodyV1, 'revision'> {
  readonly steering: PlanBodyV1['steering'] & { readonly exclude?: readonly string[] };
  readonly environment?: string;
  readonly revision?: RecipeV2;
}
