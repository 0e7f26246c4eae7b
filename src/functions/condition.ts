import type { Condition } from '../model/workflow.js';
import { violation } from '../values/constraints.js';
import { evaluate, type Scope } from './evaluate.js';

/** An assertion about an unset value does not hold. */
export function holds(condition: Condition, scope: Scope): boolean {
  switch (condition.kind) {
    case 'and':
      return condition.clauses.every((clause) => holds(clause, scope));
    case 'or':
      return condition.clauses.some((clause) => holds(clause, scope));
    case 'not':
      return !condition.clauses.some((clause) => holds(clause, scope));
    case 'assert': {
      const value = evaluate(condition.subject, scope);
      if (value === undefined || value.kind === 'null') return false;
      return condition.constraints.every((constraint) => violation(value, condition.schema, constraint) === undefined);
    }
  }
}
