import type { DiagnosticCode } from './codes.js';

/** A place in a file. Lines and columns start at 1. */
export interface Location {
  /** The path as a user would type it, or a URL. */
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly length?: number;
  /** The source line, with any secret in it masked. */
  readonly excerpt?: string;
  /** Where the place lies in the excerpt, if a mask has moved it. */
  readonly shifted?: { readonly column: number; readonly length: number };
}

export interface Diagnostic {
  readonly severity: 'error' | 'warning';
  /** A stable kebab-case name for the kind of problem. A program that uses the API may add codes of its own. */
  readonly code: DiagnosticCode | (string & {});
  readonly message: string;
  readonly location?: Location;
  /** The next step, or a suggested spelling. */
  readonly hint?: string;
}

export function error(code: DiagnosticCode, message: string, hint?: string): Diagnostic {
  return { severity: 'error', code, message, hint };
}

export function warning(code: DiagnosticCode, message: string, hint?: string): Diagnostic {
  return { severity: 'warning', code, message, hint };
}

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some((diagnostic) => diagnostic.severity === 'error');
}

/** A refusal or failure that a user can act on. Anything else that is thrown is a bug. */
export class OperaError extends Error {
  override readonly name = 'OperaError';

  constructor(readonly diagnostics: readonly Diagnostic[]) {
    super(
      diagnostics
        .filter((diagnostic) => diagnostic.severity === 'error')
        .map((diagnostic) => diagnostic.message)
        .join('\n'),
    );
  }
}

export function refusal(code: DiagnosticCode, message: string, hint?: string): OperaError {
  return new OperaError([error(code, message, hint)]);
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
