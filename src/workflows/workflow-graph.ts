import { refusal } from '../diagnostics/diagnostic.js';
import { combined } from '../model/clauses.js';
import { literal } from '../model/expression.js';
import type { Action, Argument, Workflow, WorkflowStep } from '../model/workflow.js';
import type { OperationStep, Outcome, Step, Task } from '../planner/tasks/task.js';
import { generationsAside } from '../records/generations.js';
import { isBegun, type NodeRecord, type Records } from '../records/record.js';
import { Activities, bind } from './activities.js';
import { labelsOf } from './labels.js';
import { keyWithin, stepsInOrder, stepsLeadingTo } from './outline.js';

type OutcomeOf = (task: Task) => Outcome;

/** Where a piece of a workflow hangs in the graph. */
export interface Place {
  /** It runs once this task is done. */
  readonly after: Task;
  readonly parameters: readonly Argument[];
  readonly recovers: boolean;
  /** Names the piece in the records, so that a resume can skip it. */
  readonly key: string;
}

/** Changes each call of a graph, as to give it other files. */
export type CallReviser = (call: OperationStep) => OperationStep;

interface Compiled {
  readonly tasks: readonly Task[];
  readonly recovers: boolean;
  readonly succeeded: (outcomeOf: OutcomeOf) => boolean;
}

export function withDefaults(workflow: Workflow, given: readonly Argument[]): Argument[] {
  return [...workflow.inputs.map((input) => ({ name: input.name, expression: literal(input.default) })), ...given];
}

/** Builds the executor's task graph from imperative workflows and trigger actions. */
export class WorkflowGraph {
  readonly tasks: Task[] = [];
  private readonly activities: Activities;
  /** No step can name a generation that is set aside, so in an undeploy each takes the steps of its instance. */
  private readonly generations: ReadonlyMap<string, readonly NodeRecord[]>;

  /** A workflow that takes over a `command` notes its progress, so that it can be resumed. */
  constructor(
    readonly records: Records,
    private readonly workflows: readonly Workflow[],
    private readonly command?: 'deploy' | 'undeploy',
    private readonly revise: CallReviser = (call) => call,
  ) {
    this.activities = new Activities(records, command === 'undeploy' || undefined);
    this.generations = command === 'undeploy' ? generationsAside(records) : new Map();
  }

  add(task: Task): Task {
    this.tasks.push(task);
    return task;
  }

  /** Returns a task that is done once the whole workflow has ended without a failure. */
  addWorkflow(workflow: Workflow, place: Place): Task {
    const first = this.tasks.length;
    const compiled = new Map<WorkflowStep, Compiled>();
    for (const step of stepsInOrder(workflow)) {
      const before = (edge: 'onSuccess' | 'onFailure'): Compiled[] =>
        stepsLeadingTo(workflow, step, edge).map((other) => compiled.get(other)!);
      compiled.set(step, this.addStep(step, before('onSuccess'), before('onFailure'), place));
    }
    const all = this.tasks.slice(first);
    const gate = (outcomeOf: OutcomeOf): boolean =>
      outcomeOf(place.after) === 'done' && all.every((task) => outcomeOf(task) !== 'failed');
    return this.add({ after: [place.after, ...all], steps: [], gate, recovers: place.recovers });
  }

  /** Returns the task that checks the action's condition, and the last one. `opening` runs if the condition holds. */
  addAction(action: Action, place: Place, opening: readonly Step[] = []): { guard: Task; last: Task } {
    const guard = this.follow(place, opening, {
      condition: action.condition && bind(action.condition, place.parameters),
    });
    const record = this.records.get(action.instance);
    // An undeploy has nothing to do for an instance that was never built, or is forgotten.
    if (!record && this.command !== 'undeploy') {
      throw refusal(
        'not-deployed',
        `${action.instance} has not been deployed`,
        "Run 'opera update' without --target first.",
      );
    }
    const bound = (inputs: readonly Argument[]): Argument[] =>
      inputs.map(({ name, expression }) => ({ name, expression: bind(expression, place.parameters) }));
    const labels = labelsOf(action.activities);
    let last = guard;
    for (const [index, activity] of action.activities.entries()) {
      const here = { ...place, after: last, key: keyWithin(place.key, labels[index]!) };
      if (activity.kind === 'inline') {
        last = this.addInline(
          this.workflows.find(({ name }) => name === activity.workflow)!,
          bound(activity.inputs),
          here,
        );
      } else if (
        record &&
        (!this.command || (!record.doneSteps?.includes(here.key) && (this.command === 'deploy' || isBegun(record))))
      ) {
        const given = activity.kind === 'call' ? { ...activity, inputs: bound(activity.inputs) } : activity;
        // Every failure gets its handler, so a resume never skips it.
        const noted: Step[] =
          this.command && !place.recovers ? [{ kind: 'finish', id: action.instance, what: here.key }] : [];
        const replan = (now: Records): Step[] => [
          ...this.activities
            .stepsFor(record, given, now)
            .map((step) => (step.kind === 'call' ? this.revise(step) : step)),
          ...noted,
        ];
        last = this.follow(here, replan(this.records), { replan });
      }
    }
    return { guard, last };
  }

  follow(
    { after, recovers }: Pick<Place, 'after' | 'recovers'>,
    steps: readonly Step[],
    how: Pick<Task, 'condition' | 'replan'> = {},
  ): Task {
    return this.add({ after: [after], steps, gate: (outcomeOf) => outcomeOf(after) === 'done', recovers, ...how });
  }

  private addInline(workflow: Workflow, given: readonly Argument[], place: Place): Task {
    const parameters = withDefaults(workflow, given);
    const clauses = workflow.preconditions.map(({ condition }) => bind(condition, parameters));
    const guard = this.follow(place, [], { condition: combined('and', clauses) });
    const end = this.addWorkflow(workflow, { ...place, after: guard, parameters });
    const gate = (outcomeOf: OutcomeOf): boolean => outcomeOf(guard) === 'filtered' || outcomeOf(end) === 'done';
    return this.add({ after: [end], steps: [], gate, recovers: place.recovers });
  }

  /** A step runs once all the steps that name it `on_success` have succeeded, or any that names it `on_failure` has failed. */
  private addStep(
    step: WorkflowStep,
    onSuccess: readonly Compiled[],
    onFailure: readonly Compiled[],
    place: Place,
  ): Compiled {
    const earlier = [...onSuccess, ...onFailure];
    const recovers = place.recovers || onFailure.length > 0 || onSuccess.some((other) => other.recovers);
    const gate = (outcomeOf: OutcomeOf): boolean => {
      if (earlier.length === 0) return outcomeOf(place.after) === 'done';
      const failed = onFailure.some((other) => other.tasks.some((task) => outcomeOf(task) === 'failed'));
      return failed || (onSuccess.length > 0 && onSuccess.every((other) => other.succeeded(outcomeOf)));
    };
    const first = this.tasks.length;
    const start = this.add({
      after: [place.after, ...earlier.flatMap((other) => other.tasks)],
      steps: [],
      gate,
      recovers,
    });
    const withGenerations = (action: Action): Action[] => [
      ...(this.generations.get(action.instance) ?? []).map(({ spec }) => ({ ...action, instance: spec.id })),
      action,
    ];
    const actions = step.actions
      .flatMap(withGenerations)
      .map((action) =>
        this.addAction(action, { ...place, after: start, recovers, key: keyWithin(place.key, step.name) }),
      );
    const succeeded = (outcomeOf: OutcomeOf): boolean =>
      outcomeOf(start) === 'done' &&
      actions.every(({ guard, last }) => outcomeOf(guard) === 'filtered' || outcomeOf(last) === 'done');
    return { tasks: this.tasks.slice(first), recovers, succeeded };
  }
}
