import * as lifecycle from '../../model/lifecycle.js';
import type { NodeSpec, Operation, RelationshipSpec, Spec } from '../../model/topology.js';
import {
  STAGES,
  hasReached,
  isBegun,
  type NodeRecord,
  type NodeStage,
  type Progress,
  type RelationshipRecord,
} from '../../records/record.js';
import type { Transition } from '../../records/transitions.js';
import type { Decision, NodeDecision } from '../decide/decision.js';
import type { OperationStep, Step } from './task.js';

const { operationOf } = lifecycle;

export const progress = (id: string, set: Partial<Progress>): Transition => ({ kind: 'progress', id, set });
export const adopt = (spec: Spec): Transition => ({ kind: 'adopt', id: spec.id, spec, stale: [] });
export const adoptFrom = ({ spec, action, stale }: Decision): Transition => ({
  kind: action === 'keep' ? 'keep' : 'adopt',
  id: spec.id,
  spec,
  stale: stale.left,
});
export const requireUpdate = (id: string, reason: string): Transition => ({ kind: 'require-update', id, reason });
const advance = (id: string, stage: NodeStage): Transition => ({ kind: 'advance', id, stage });

/** An operation without an implementation only moves the record on. */
export function perform(
  spec: Spec,
  name: string,
  intent: Transition[],
  done: Transition[],
  how: Partial<OperationStep> = {},
): Step[] {
  const operation = operationOf(spec, name);
  return operation ? [{ kind: 'call', mode: 'apply', files: 'stored', spec, operation, intent, done, ...how }] : done;
}

export function copyArtifacts(spec: NodeSpec, intent: Transition[]): Step[] {
  const needed = spec.artifacts.some((artifact) => artifact.deployPath !== undefined);
  return needed ? [{ kind: 'call', mode: 'apply', files: 'stored', spec, intent, done: [] }] : [];
}

/** Runs `create`, `configure` or `start`. Artifacts are copied before `create`, and a check is due after `start`. */
export function lifecycleSteps(spec: NodeSpec, name: string): Step[] {
  const { during, after } = STAGES[name]!;
  const intent = [advance(spec.id, during)];
  return [
    ...(name === lifecycle.CREATE ? copyArtifacts(spec, intent) : []),
    ...perform(spec, name, intent, [advance(spec.id, after === 'started' && spec.steering.check ? 'checking' : after)]),
  ];
}

/** A relationship that is being bound, and the operations that it has finished or will have by then. */
export interface PendingBinding {
  readonly spec: RelationshipSpec;
  readonly doneSteps: readonly string[];
}

export const TARGET_SIDE = [lifecycle.PRE_CONFIGURE_TARGET, lifecycle.POST_CONFIGURE_TARGET];

function bindingSteps(bindings: readonly PendingBinding[], ...names: string[]): Step[] {
  return bindings.flatMap(({ spec, doneSteps }) =>
    names
      .filter((name) => !doneSteps.includes(name) && operationOf(spec, name))
      .flatMap((name) =>
        perform(spec, name, [progress(spec.id, { stage: 'binding' })], [{ kind: 'finish', id: spec.id, what: name }]),
      ),
  );
}

/** Takes a node from `stage` to started and checked, binding `outgoing` and doing the target's part for `incoming`. */
export function buildSteps(
  spec: NodeSpec,
  stage: Progress['stage'],
  outgoing: readonly PendingBinding[],
  incoming: readonly PendingBinding[],
  check: 'after-start' | 'after-update' = 'after-start',
): Step[] {
  const own = (name: string): Step[] => (hasReached(stage, STAGES[name]!.after) ? [] : lifecycleSteps(spec, name));
  const isChecked = spec.steering.check !== undefined || stage === 'checking';
  const start = (): Step[] => [
    ...(hasReached(stage, 'checking')
      ? []
      : perform(spec, lifecycle.START, [advance(spec.id, 'starting')], [advance(spec.id, 'checking')])),
    ...(stage === 'started' || check === 'after-update' ? [] : checkSteps(spec)),
  ];
  return [
    ...own(lifecycle.CREATE),
    ...bindingSteps(outgoing, lifecycle.PRE_CONFIGURE_SOURCE),
    ...bindingSteps([...outgoing, ...incoming], lifecycle.PRE_CONFIGURE_TARGET),
    ...own(lifecycle.CONFIGURE),
    ...bindingSteps(outgoing, lifecycle.POST_CONFIGURE_SOURCE),
    ...bindingSteps([...outgoing, ...incoming], lifecycle.POST_CONFIGURE_TARGET),
    ...(isChecked ? start() : own(lifecycle.START)),
    ...outgoing.flatMap((binding) => [
      ...bindingSteps([binding], lifecycle.ADD_TARGET, lifecycle.ADD_SOURCE),
      progress(binding.spec.id, { stage: 'bound', doneSteps: undefined, failed: undefined }),
    ]),
  ];
}

/** The stage is committed with the start or update before it, so that a resume repeats only the check. */
export function checkSteps(spec: NodeSpec): Step[] {
  const passed = advance(spec.id, 'started');
  const { check } = spec.steering;
  return check === undefined
    ? [passed]
    : [progress(spec.id, { stage: 'checking' }), ...perform(spec, check, [], [passed])];
}

/** Brings the record up to date with the decision. Without an epoch, that is no news to the node's readers. */
export function recordSteps(decision: NodeDecision, epoch?: number): Transition[] {
  const patches = decision.settlement.kind === 'adopt' ? decision.settlement.patches : [];
  return [{ kind: 'updated', id: decision.spec.id, patches, epoch }, adoptFrom(decision)];
}

/** An operation is left out if its host does not exist. With no source, only what was done on the target's side is undone. */
export function unbindSteps(
  record: RelationshipRecord,
  exists: (id: string) => boolean,
  undeploying: true | undefined,
): Step[] {
  if (!isBegun(record)) return [];
  const { spec } = record;
  const how = { mode: 'teardown', files: record.stage === 'unbinding' ? 'current' : 'stored' } as const;
  const names = exists(spec.source) ? lifecycle.UNBIND : exists(spec.target) ? [lifecycle.REMOVE_SOURCE] : [];
  const canRun = (operation: Operation | undefined): boolean =>
    operation !== undefined && (operation.host === undefined || exists(operation.host));
  return names
    .filter((name) => !record.doneSteps?.includes(name) && canRun(operationOf(spec, name)))
    .flatMap((name) =>
      perform(
        spec,
        name,
        [progress(spec.id, { stage: 'unbinding', undeploying })],
        [{ kind: 'finish', id: spec.id, what: name }],
        how,
      ),
    );
}

/** Stops what was started and deletes what was begun. */
export function dismantleSteps(record: NodeRecord, undeploying: true | undefined): Step[] {
  return [
    ...(hasReached(record.stage, 'starting') ? undoSteps(record, lifecycle.STOP, undeploying) : []),
    ...(record.stage === 'initial' ? [] : undoSteps(record, lifecycle.DELETE, undeploying)),
  ];
}

/** Runs `stop` or `delete`. After `delete` the caller clears the record, with its bindings. */
export function undoSteps({ spec, stage }: NodeRecord, name: string, undeploying: true | undefined): Step[] {
  const { during, after } = STAGES[name]!;
  const done = after === 'initial' ? [] : [progress(spec.id, { stage: after })];
  return perform(spec, name, [progress(spec.id, { stage: during, undeploying })], done, {
    mode: 'teardown',
    files: stage === during ? 'current' : 'stored',
  });
}
