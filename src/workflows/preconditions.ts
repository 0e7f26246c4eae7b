import { OperaError, error } from '../diagnostics/diagnostic.js';
import { testCondition } from '../functions/condition.js';
import type { Argument, Workflow } from '../model/workflow.js';
import type { Records } from '../records/record.js';
import { CurrentView } from '../records/views.js';
import { bind } from './activities.js';
import { withDefaults } from './workflow-graph.js';

/** Throws an `OperaError` that names each instance on which a precondition does not hold. */
export function checkPreconditions(workflow: Workflow, given: readonly Argument[], records: Records): void {
  const scope = new CurrentView(records);
  const parameters = withDefaults(workflow, given);
  const unmet = workflow.preconditions
    .map(({ condition, instance }) => ({ instance, ...testCondition(bind(condition, parameters), scope) }))
    .filter(({ isMet }) => !isMet);
  if (unmet.length === 0) return;
  throw new OperaError(
    unmet.map(({ instance, fault }) =>
      error(
        'precondition',
        `A precondition of workflow ${workflow.name} does not hold${instance ? ` for ${instance}` : ''}, so nothing was run${fault ? `: ${fault}` : ''}`,
        instance ? `See 'opera state show ${instance}'.` : "See 'opera state list'.",
      ),
    ),
  );
}
