import type { OutputValue } from '../../commands/outputs.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import type { OperaEvent } from '../../engine/options.js';

/** How much is shown of an operation that succeeds: that it ran, also what it printed, or its inputs too. */
export type Detail = 'progress' | 'output' | 'verbose';

/** Tells a person or a program what is happening. */
export interface Reporter {
  event(event: OperaEvent): void;
  /** The command has failed, for these reasons. Warnings may be among them. */
  fail(diagnostics: readonly Diagnostic[]): void;
  /** Tells only the CI system, as the result already holds these. */
  annotate?(diagnostics: readonly Diagnostic[]): void;
  /** Ends the report of a successful deploy or update. */
  showOutputs?(outputs: readonly OutputValue[]): void;
  /** Nothing more will run. It may be called more than once. */
  close?(): void;
}
