import { LIMITS } from './limits.js';

/** How much a value holds, with every part counted as often as it occurs. */
export interface Extent {
  readonly values: number;
  readonly characters: number;
}

/** Long text counts as several values, or repeating it could fill the memory unnoticed. */
const CHARACTERS_PER_VALUE = 128;
/** A value that is only referred to costs nothing until it is written out. */
const SHARED_PRICE = 0.1;

/**
 * Bounds what a template may expand to. Whatever repeats something (an alias, a copy, a default, a function,
 * inheritance, a count of instances) pays here before it does the work. What is written and each instance add to the
 * budget, so that a large template passes and only a disproportionate one does not.
 */
export class Budget {
  private allowed: number = LIMITS.expandedValues;
  private spent = 0;
  private marks = 0;

  /** For work that may be done several times from the same start. */
  fork(): Budget {
    return Object.assign(new Budget(), this);
  }

  /** Counts a file's lines, items and keys. False once all files together have too many. */
  admit(marks: number): boolean {
    return (this.marks += marks) <= LIMITS.writtenValues;
  }

  earnForWritten(extent: Extent): void {
    this.allowed += costOf(extent) * LIMITS.expansionOfWritten;
  }

  earnForInstance(): void {
    this.allowed += LIMITS.expansionOfInstance;
  }

  /** False once the budget is overdrawn. */
  spend({ values, characters }: Extent, use: 'built' | 'shared' = 'built'): boolean {
    this.spent += costOf({ values: use === 'shared' ? values * SHARED_PRICE : values, characters });
    return this.spent <= this.allowed;
  }

  /** `cause` is the last thing that was paid for, such as "this alias". */
  refusalFor(cause: string): string {
    return `With ${cause}, the template expands to more than its limit of ${Math.floor(this.allowed)} values.`;
  }
}

function costOf({ values, characters }: Extent): number {
  return values + characters / CHARACTERS_PER_VALUE;
}
