import { refusal } from '../diagnostics/diagnostic.js';
import { UNSET, mapLeaves, type Expression } from '../model/expression.js';
import { BRING_UP, DELETE, START, STOP } from '../model/lifecycle.js';
import type { Spec } from '../model/topology.js';
import type { Activity, Argument } from '../model/workflow.js';
import {
  adopt,
  buildSteps,
  checkSteps,
  dismantleSteps,
  lifecycleSteps,
  perform,
  progress,
  unbindSteps,
  undoSteps,
  type PendingBinding,
} from '../planner/tasks/steps.js';
import { announced, type Step } from '../planner/tasks/task.js';
import {
  BUILD_STAGES,
  isBegun,
  isNode,
  isRelationship,
  isUp,
  nextEpoch,
  type InstanceRecord,
  type Records,
  type RelationshipRecord,
} from '../records/record.js';
import type { Transition } from '../records/transitions.js';
import { groupBy } from '../support/group-by.js';

/** The relationships at one end of each node. */
type Bindings = ReadonlyMap<string, readonly RelationshipRecord[]>;

/** Puts a workflow's arguments in place of its parameters. */
export function bind(expression: Expression, parameters: readonly Argument[]): Expression {
  return mapLeaves(expression, (leaf) =>
    leaf.kind === 'parameter' ? (parameters.findLast(({ name }) => name === leaf.name)?.expression ?? UNSET) : leaf,
  );
}

/** Turns single activities into steps that keep the records true: a lifecycle operation moves its node's stage. */
export class Activities {
  private readonly epoch: number;
  private readonly outgoing: Bindings;
  private readonly incoming: Bindings;

  constructor(
    records: Records,
    private readonly undeploying: true | undefined,
  ) {
    this.epoch = nextEpoch(records);
    const relationships = [...records.values()].filter(isRelationship);
    this.outgoing = groupBy(relationships, ({ spec }) => spec.source);
    this.incoming = groupBy(relationships, ({ spec }) => spec.target);
  }

  /** `now` are the records as the activity starts: a delegate goes on from wherever earlier ones left the node. */
  stepsFor(record: InstanceRecord, activity: Exclude<Activity, { kind: 'inline' }>, now: Records): Step[] {
    // A retained node has been forgotten by now.
    if (!now.has(record.spec.id)) return [];
    switch (activity.kind) {
      case 'call':
        return this.call(record, activity, now);
      case 'set-state':
        return this.setState(record.spec, activity.state, now);
      case 'delegate':
        return activity.workflow === 'deploy' ? this.deploy(record.spec.id, now) : this.undeploy(record.spec.id, now);
    }
  }

  private call(record: InstanceRecord, activity: Extract<Activity, { kind: 'call' }>, now: Records): Step[] {
    const { operation: name, host, inputs } = activity;
    const { id } = record.spec;
    const withOverrides = (step: Step): Step =>
      step.kind === 'call' && step.operation
        ? { ...step, operation: host ? { ...step.operation, host: host.machine } : step.operation, arguments: inputs }
        : step;
    const steps = (): Step[] => {
      if (!isNode(record))
        return perform(record.spec, name, isBegun(record) ? [] : [progress(id, { stage: 'binding' })], []);
      if (name === STOP) return undoSteps(record, name, this.undeploying);
      if (name === DELETE) return [...undoSteps(record, name, this.undeploying), ...this.clear(id, now)];
      return BRING_UP.node.includes(name) ? lifecycleSteps(record.spec, name) : perform(record.spec, name, [], []);
    };
    return [...steps().map(withOverrides), ...(name === START && isNode(record) ? checkSteps(record.spec) : [])];
  }

  private setState(spec: Spec, state: string, now: Records): Step[] {
    if (spec.kind === 'relationship') return [];
    const { id } = spec;
    if (state === 'error') return [progress(id, { failed: true })];
    if (state === 'initial' || state === 'deleted') return this.clear(id, now);
    const stage =
      state === 'stopped'
        ? 'configured'
        : [...BUILD_STAGES, 'stopping' as const, 'deleting' as const].find((it) => it === state);
    if (!stage) throw refusal('unknown-state', `set_state on ${id} names '${state}', which is no node state`);
    const isChecked = stage === 'started' && spec.steering.check !== undefined && !isUp(now.get(id));
    return isChecked ? checkSteps(spec) : [progress(id, { stage, failed: undefined, undeploying: this.undeploying })];
  }

  private deploy(id: string, now: Records): Step[] {
    const record = now.get(id);
    if (!isNode(record)) return [];
    const unbound = (bindings: Bindings): PendingBinding[] =>
      current(bindings, id, now)
        .filter((relationship) => !isUp(relationship))
        .map(({ spec, doneSteps = [] }) => ({ spec, doneSteps }));
    const links = unbound(this.outgoing);
    const bindAgain = (link: PendingBinding): Step[] => {
      const source = now.get(link.spec.source);
      return isNode(source) && isUp(source)
        ? [adopt(link.spec), ...buildSteps(source.spec, 'started', [link], [])]
        : [];
    };
    return announced(id, 'deploy', [
      // A begun node keeps the values that it was built from, as a change to them may be pending.
      ...(isBegun(record) ? [] : [adopt(record.spec)]),
      ...links.map((link) => adopt(link.spec)),
      ...buildSteps(record.spec, record.stage, links, []),
      ...unbound(this.incoming).flatMap(bindAgain),
    ]);
  }

  private undeploy(id: string, now: Records): Step[] {
    const record = now.get(id);
    if (!isNode(record)) return [];
    const unbinding = this.bindingsLost(id, now).flatMap((relationship) =>
      unbindSteps(relationship, (end) => isBegun(now.get(end)), this.undeploying),
    );
    return announced(id, 'undeploy', [
      ...unbinding,
      ...dismantleSteps(record, this.undeploying),
      ...this.clear(id, now),
    ]);
  }

  /** A node that goes takes its bindings with it. In an undeploy, the incoming ones go with their own sources. */
  private bindingsLost(id: string, now: Records): RelationshipRecord[] {
    return [...(this.undeploying ? [] : current(this.incoming, id, now)), ...current(this.outgoing, id, now)];
  }

  private clear(id: string, now: Records): Transition[] {
    const lost = this.bindingsLost(id, now).map(({ spec }) => spec);
    const guests = lost
      .map(({ source }) => now.get(source))
      .filter(isNode)
      .filter((node) => isBegun(node) && node.spec.host === id);
    return [
      ...guests.map((guest) => progress(guest.spec.id, { planned: 'forced-replace' })),
      ...[...lost.map((spec) => spec.id), id].map((cleared): Transition => ({
        kind: 'clear',
        id: cleared,
        epoch: this.epoch,
      })),
    ];
  }
}

function current(bindings: Bindings, id: string, now: Records): RelationshipRecord[] {
  return (bindings.get(id) ?? []).map(({ spec }) => now.get(spec.id)).filter(isRelationship);
}
