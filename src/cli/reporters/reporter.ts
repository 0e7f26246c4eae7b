import type { OperaEvent } from '../../commands/options.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';

/** Tells a person or a program what is happening. */
export interface Reporter {
  event(event: OperaEvent): void;
  /** The command has failed, for these reasons. Warnings may be among them. */
  fail(diagnostics: readonly Diagnostic[]): void;
  close?(): void;
}
