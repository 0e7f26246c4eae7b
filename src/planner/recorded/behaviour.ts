import { UNSET, literal, mapReads, type Expression } from '../../model/expression.js';
import type { Behaviour } from '../../model/topology.js';
import type { Action, Activity, Argument, Trigger, Workflow, WorkflowStep } from '../../model/workflow.js';
import { groupBy } from '../../support/group-by.js';
import { NULL, isEmpty, list, map, string, type Value } from '../../values/value.js';
import type { Change } from '../change.js';
import { asDeclared } from '../compare/declared.js';
import { fieldEdits, valueEdits, type Recorded, type RecordedEdit } from './edit.js';

/** The edits to outputs, workflows and triggers. That a node which they name is renamed is no edit to them. */
export function behaviourEdits(before: Behaviour, after: Behaviour, changes: readonly Change[]): RecordedEdit[] {
  const newIds = new Map(changes.flatMap(({ id, renamedFrom }) => (renamedFrom ? [[renamedFrom, id] as const] : [])));
  const [old, now] = [new Outline((id) => newIds.get(id) ?? id), new Outline((id) => id)];
  const outputs = before.outputs.map((output) => ({ ...output, expression: old.renamed(output.expression) }));
  return [
    ...fieldEdits(({ name }) => ['outputs', name], outputs, after.outputs),
    ...wholeEdits('workflows', old.workflows(before.workflows), now.workflows(after.workflows)),
    ...wholeEdits('triggers', old.triggers(before.triggers), now.triggers(after.triggers)),
  ];
}

/** One that comes or goes is one edit, not one for each of its leaves. */
function wholeEdits(section: string, before: Map<string, Value>, after: Map<string, Value>): Recorded['fields'] {
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((name) => {
    const [old, now] = [before.get(name), after.get(name)];
    return old && now ? valueEdits([section, name], old, now) : [{ path: [section, name], before: old, after: now }];
  });
}

/** Writes workflows and triggers as values, so that they compare by meaning and show as any other value. */
class Outline {
  constructor(private readonly rename: (id: string) => string) {}

  renamed(expression: Expression): Expression {
    return mapReads(expression, (read) => ({ ...read, instance: this.rename(read.instance) }));
  }

  workflows(workflows: readonly Workflow[]): Map<string, Value> {
    const outline = ({ inputs, preconditions, steps }: Workflow): Value =>
      members({
        inputs: this.arguments(inputs.map((input) => ({ name: input.name, expression: literal(input.default) }))),
        preconditions: list(preconditions.map(({ condition }) => this.value(condition) ?? NULL)),
        steps: map(steps.map((step) => [step.name, this.step(step)])),
      });
    return new Map(workflows.map((workflow) => [workflow.name, outline(workflow)]));
  }

  triggers(triggers: readonly Trigger[]): Map<string, Value> {
    const outline = (parts: readonly Trigger[]): Value =>
      members({ event: string(parts[0]!.event), targets: this.actions(parts.flatMap(({ actions }) => actions)) });
    const byName = groupBy(triggers, ({ policy, name }) => `${policy}/${name}`);
    return new Map([...byName].map(([name, parts]) => [name, outline(parts)]));
  }

  private step({ actions, onSuccess, onFailure }: WorkflowStep): Value {
    const names = (steps: readonly string[]): Value => list(steps.toSorted().map(string));
    return members({ targets: this.actions(actions), on_success: names(onSuccess), on_failure: names(onFailure) });
  }

  private actions(actions: readonly Action[]): Value {
    return map(
      actions.map(({ instance, condition, activities }) => [
        this.rename(instance),
        members({ condition: this.value(condition), activities: list(activities.map((it) => this.activity(it))) }),
      ]),
    );
  }

  private activity(activity: Activity): Value {
    switch (activity.kind) {
      case 'call':
        return members({
          call_operation: string(activity.operation),
          inputs: this.arguments(activity.inputs),
          operation_host: activity.host && string(this.rename(activity.host.machine ?? 'ORCHESTRATOR')),
        });
      case 'inline':
        return members({ inline: string(activity.workflow), inputs: this.arguments(activity.inputs) });
      case 'delegate':
        return members({ delegate: string(activity.workflow) });
      case 'set-state':
        return members({ set_state: string(activity.state) });
    }
  }

  private arguments(given: readonly Argument[]): Value {
    return map(given.map(({ name, expression }) => [name, this.value(expression) ?? NULL]));
  }

  private value(expression: Expression = UNSET): Value | undefined {
    return asDeclared(this.renamed(expression));
  }
}

function members(parts: Readonly<Record<string, Value | undefined>>): Value {
  return map(
    Object.entries(parts).flatMap(([name, value]) => (value && !isEmpty(value) ? [[name, value] as const] : [])),
  );
}
