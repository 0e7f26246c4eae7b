import type { Diagnostic } from './diagnostic.js';

/** An error of a kind that `--lenient` lets through as a warning. Either way, its hint names the option. */
export function unlessLenient(problem: Diagnostic, lenient: boolean): Diagnostic {
  const option = lenient ? 'This is an error without --lenient.' : '--lenient makes this a warning.';
  return {
    ...problem,
    severity: lenient ? 'warning' : 'error',
    hint: problem.hint ? `${problem.hint} ${option}` : option,
  };
}

/** Such an error in an imported definition that nothing uses. */
export function onlyIfUsed(problem: Diagnostic): Diagnostic {
  const note = 'This becomes an error once the template uses the definition.';
  return { ...problem, severity: 'warning', hint: problem.hint ? `${problem.hint} ${note}` : note };
}
