import { dependencyOrder } from '../graph/order.js';
import type { Activity, Workflow, WorkflowStep } from '../model/workflow.js';
import { labelsOf } from './labels.js';

/** One activity on one instance. */
export interface PlacedActivity {
  /** The step of the outermost workflow that holds or inlines it. */
  readonly step: string;
  readonly instance: string;
  readonly activity: Exclude<Activity, { kind: 'inline' }>;
  /** What the instance's `doneSteps` hold once it is done. */
  readonly key: string;
}

export interface PendingStep {
  readonly workflow: string;
  readonly step: string;
}

export const keyWithin = (outer: string, part: string): string => `${outer}/${part}`;

export function stepsLeadingTo(
  workflow: Workflow,
  step: WorkflowStep,
  edge: 'onSuccess' | 'onFailure',
): WorkflowStep[] {
  return workflow.steps.filter((other) => other[edge].includes(step.name));
}

export function stepsInOrder(workflow: Workflow): WorkflowStep[] {
  return dependencyOrder(workflow.steps, (step) => [
    ...stepsLeadingTo(workflow, step, 'onSuccess'),
    ...stepsLeadingTo(workflow, step, 'onFailure'),
  ]);
}

/** What a workflow does, in order, if nothing fails. */
export function activitiesOf(
  workflow: Workflow,
  workflows: readonly Workflow[],
  label = labelsOf,
  outer = workflow.name,
): PlacedActivity[] {
  const handlers = new Set<WorkflowStep>();
  return stepsInOrder(workflow).flatMap((step) => {
    const handlesFailure =
      stepsLeadingTo(workflow, step, 'onFailure').length > 0 ||
      stepsLeadingTo(workflow, step, 'onSuccess').some((other) => handlers.has(other));
    if (handlesFailure) handlers.add(step);
    return (handlesFailure ? [] : step.actions).flatMap(({ instance, activities }) => {
      const labels = label(activities);
      return activities.flatMap((activity, index): PlacedActivity[] => {
        const key = keyWithin(keyWithin(outer, step.name), labels[index]!);
        if (activity.kind !== 'inline') return [{ step: step.name, instance, activity, key }];
        const inlined = workflows.find(({ name }) => name === activity.workflow)!;
        return activitiesOf(inlined, workflows, label, key).map((placed) => ({ ...placed, step: step.name }));
      });
    });
  });
}

/** The steps that hold a pending activity, in order. */
export function stepsWith(
  workflow: Workflow,
  workflows: readonly Workflow[],
  isPending: (activity: PlacedActivity) => boolean,
): PendingStep[] {
  const pending = activitiesOf(workflow, workflows).filter(isPending);
  return [...new Set(pending.map(({ step }) => step))].map((step) => ({ workflow: workflow.name, step }));
}
