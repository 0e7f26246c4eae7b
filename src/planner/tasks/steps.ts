import { literal } from '../../model/expression.js';
import * as lifecycle from '../../model/lifecycle.js';
import type { NodeSpec, RelationshipSpec, Spec } from '../../model/topology.js';
import {
  hasReached,
  isBegun,
  type InstanceRecord,
  type NodeRecord,
  type NodeStage,
  type Progress,
} from '../../records/record.js';
import type { Transition } from '../../records/transitions.js';
import { NULL, formatPath, list, map, string } from '../../values/value.js';
import type { NodeDecision, Decision } from '../decide/decision.js';
import type { OperationStep, Step } from './task.js';

const { operationOf } = lifecycle;

export const progress = (id: string, set: Partial<Progress>): Transition => ({ kind: 'progress', id, set });
export const adopt = (spec: Spec): Transition => ({ kind: 'adopt', id: spec.id, spec });
export const adoptFrom = ({ spec, action }: Decision): Transition => ({
  kind: 'adopt',
  id: spec.id,
  spec,
  idle: action === 'keep',
});
export const requireUpdate = (id: string, reason: string): Transition => ({ kind: 'require-update', id, reason });
export const advance = (id: string, stage: NodeStage): Transition => ({ kind: 'advance', id, stage });

/** An operation without an implementation only moves the record on. */
function perform(
  spec: Spec,
  name: string,
  intent: Transition[],
  done: Transition[],
  how: Partial<OperationStep> = {},
): Step[] {
  const operation = operationOf(spec, name);
  return operation ? [{ kind: 'call', mode: 'apply', spec, operation, intent, done, ...how }] : done;
}

export function copyArtifacts(spec: NodeSpec, intent: Transition[]): Step[] {
  const needed = spec.artifacts.some((artifact) => artifact.deployPath !== undefined);
  return needed ? [{ kind: 'call', mode: 'apply', spec, intent, done: [] }] : [];
}

/** A relationship that is being bound, and the operations that it has finished or will have by then. */
export interface Linking {
  readonly spec: RelationshipSpec;
  readonly finished: readonly string[];
}

export const TARGET_SIDE = [lifecycle.PRE_CONFIGURE_TARGET, lifecycle.POST_CONFIGURE_TARGET];

function link(links: readonly Linking[], ...names: string[]): Step[] {
  return links.flatMap(({ spec, finished }) =>
    names
      .filter((name) => !finished.includes(name) && operationOf(spec, name))
      .flatMap((name) =>
        perform(spec, name, [progress(spec.id, { stage: 'binding' })], [{ kind: 'finish', id: spec.id, what: name }]),
      ),
  );
}

/** Takes a node from `stage` to started, binding `outgoing` and doing the target's part for `incoming`. */
export function buildSteps(
  spec: NodeSpec,
  stage: Progress['stage'],
  outgoing: readonly Linking[],
  incoming: readonly Linking[],
): Step[] {
  const { id } = spec;
  const own = (name: string, begun: NodeStage, reached: NodeStage): Step[] =>
    hasReached(stage, reached) ? [] : perform(spec, name, [advance(id, begun)], [advance(id, reached)]);
  return [
    ...(hasReached(stage, 'created') ? [] : copyArtifacts(spec, [advance(id, 'creating')])),
    ...own(lifecycle.CREATE, 'creating', 'created'),
    ...link(outgoing, lifecycle.PRE_CONFIGURE_SOURCE),
    ...link([...outgoing, ...incoming], lifecycle.PRE_CONFIGURE_TARGET),
    ...own(lifecycle.CONFIGURE, 'configuring', 'configured'),
    ...link(outgoing, lifecycle.POST_CONFIGURE_SOURCE),
    ...link([...outgoing, ...incoming], lifecycle.POST_CONFIGURE_TARGET),
    ...own(lifecycle.START, 'starting', 'started'),
    ...outgoing.flatMap((linking) => [
      ...link([linking], lifecycle.ADD_TARGET, lifecycle.ADD_SOURCE),
      progress(linking.spec.id, { stage: 'bound', doneSteps: undefined, failed: undefined }),
    ]),
  ];
}

/** Brings the record up to date with the verdict. Without an epoch, that is no news to the node's readers. */
export function recordSteps(verdict: NodeDecision, epoch?: number): Transition[] {
  return [{ kind: 'updated', id: verdict.spec.id, patches: verdict.patches ?? [], epoch }, adoptFrom(verdict)];
}

export function updateSteps(verdict: NodeDecision, epoch: number): Step[] {
  const { spec, fields, onlyRestores, attempted } = verdict;
  const { id } = spec;
  const changes = fields.map(({ path, before, after }) =>
    map([
      ['path', string(formatPath(path))],
      ['before', before ?? NULL],
      ['after', after ?? NULL],
    ]),
  );
  // Owed from the first moment: half an update must be finished even if the edit is taken back. Drift stays due by itself.
  const intent = onlyRestores
    ? []
    : [progress(id, { unfinishedUpdate: { reason: 'its update was interrupted', attempted: attempted ?? [] } })];
  const done = recordSteps(verdict, onlyRestores ? undefined : epoch);
  return [
    ...(fields.some(({ path }) => path[0] === 'artifacts') ? copyArtifacts(spec, intent) : []),
    ...perform(spec, spec.steering.update ?? '', intent, done, {
      arguments: [{ name: 'opera_changes', expression: literal(list(changes)) }],
    }),
  ];
}

export function targetChangedSteps(spec: RelationshipSpec): Step[] {
  return perform(spec, lifecycle.TARGET_CHANGED, [], [progress(spec.id, { unfinishedUpdate: undefined }), adopt(spec)]);
}

export function unbindSteps(
  record: InstanceRecord,
  source: InstanceRecord | undefined,
  undeploying: true | undefined,
): Step[] {
  // With no source there is nothing to unbind from, and perhaps no host to do it on.
  if (!isBegun(record) || !isBegun(source)) return [];
  const { spec } = record;
  const how = { mode: 'teardown', retry: record.stage === 'unbinding' } as const;
  return lifecycle.UNBIND.filter((name) => !record.doneSteps?.includes(name) && operationOf(spec, name)).flatMap(
    (name) =>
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
export function dismantleSteps({ spec, stage }: NodeRecord, undeploying: true | undefined): Step[] {
  const undo = (name: string, during: NodeStage, done: Transition[]): Step[] =>
    perform(spec, name, [progress(spec.id, { stage: during, undeploying })], done, {
      mode: 'teardown',
      useCurrentFiles: stage === during,
    });
  return [
    ...(hasReached(stage, 'starting')
      ? undo(lifecycle.STOP, 'stopping', [progress(spec.id, { stage: 'configured' })])
      : []),
    ...(stage === 'initial' ? [] : undo(lifecycle.DELETE, 'deleting', [])),
  ];
}
