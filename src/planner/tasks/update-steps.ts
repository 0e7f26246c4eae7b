import { literal } from '../../model/expression.js';
import { BRING_UP, TARGET_CHANGED, withOperationFiles } from '../../model/lifecycle.js';
import { isFileOf, pathOf, type Subject } from '../../model/subject.js';
import type { NodeSpec, RelationshipSpec, Spec } from '../../model/topology.js';
import type { Attempt } from '../../records/record.js';
import type { Transition } from '../../records/transitions.js';
import { NULL, formatPath, list, map, string } from '../../values/value.js';
import { editedOperations, isRerun } from '../compare/edited-files.js';
import { RERUN_INTERRUPTED, UPDATE_INTERRUPTED } from '../decide/attempts.js';
import type { NodeUpdate, RelationshipDecision } from '../decide/decision.js';
import { causedBy } from '../decide/reasons.js';
import { adopt, copyArtifacts, perform, progress, recordSteps } from './steps.js';
import type { Step } from './task.js';

/** Half an update must be finished even if the edit is taken back, so it is recorded first. */
const noteUnfinished = (id: string, reason: string, attempted: readonly Attempt[]): Transition =>
  progress(id, { unfinishedUpdate: { reason, attempted } });

const besides = <Of extends { readonly subject: Subject }>(all: readonly Of[], operations: readonly string[]): Of[] =>
  all.filter(({ subject }) => !operations.some((name) => isFileOf(name, subject)));

/** Runs operations again. Each takes its new files as it ends, so that a resume does not repeat it. */
function rerunSteps({ spec, attempted, purpose }: NodeUpdate, names: readonly string[], epoch: number): Step[] {
  const reason = purpose === 'rerun' ? RERUN_INTERRUPTED : UPDATE_INTERRUPTED;
  return names.flatMap((operation, index) =>
    perform(
      spec,
      operation,
      [noteUnfinished(spec.id, reason, besides(attempted, names.slice(0, index)))],
      [{ kind: 'reran', id: spec.id, operation, from: spec, epoch }],
    ),
  );
}

const without = (decision: NodeUpdate, done: readonly string[]): NodeUpdate => ({
  ...decision,
  fields: besides(decision.fields, done),
  attempted: besides(decision.attempted, done),
});

/** A part-built node runs its edited operations before the unfinished ones, which may need what the edit mends. */
export function rerunsFirst(decision: NodeUpdate, epoch: number): { steps: Step[]; rest: NodeUpdate } {
  const names = editedOperations(decision.spec, decision.fields, 'rerun');
  return { steps: rerunSteps(decision, names, epoch), rest: without(decision, names) };
}

/** The edited operations in order, and the update operation in its place among them, or else last. */
export function updateSteps(decision: NodeUpdate, applied: Spec, epoch: number): Step[] {
  const { spec, fields, purpose } = decision;
  const reruns = editedOperations(spec, fields, 'rerun');
  const update = purpose === 'rerun' ? undefined : spec.steering.update;
  const place = BRING_UP.node.indexOf(update ?? '');
  const earlier = reruns.filter((name) => place < 0 || BRING_UP.node.indexOf(name) < place);
  const later = reruns.filter((name) => name !== update && !earlier.includes(name));
  const rest = without(decision, earlier);
  return [
    ...rerunSteps(decision, earlier, epoch),
    ...updateOperationSteps(rest, update, withOperationFiles(spec, applied, later), epoch),
    ...rerunSteps(
      {
        ...rest,
        purpose: 'rerun',
        attempted: rest.attempted.filter((it) => isRerun(spec, it) && !isFileOf(update!, it.subject)),
      },
      later,
      epoch,
    ),
    ...(later.length > 0 ? recordSteps({ ...decision, settlement: { kind: 'adopt', patches: [] } }, epoch) : []),
  ];
}

function updateOperationSteps(
  decision: NodeUpdate,
  name: string | undefined,
  recorded: NodeSpec,
  epoch: number,
): Step[] {
  const { spec, fields, purpose, attempted } = decision;
  const changes = fields.map(({ subject, before, after }) =>
    map([
      ['path', string(formatPath(pathOf(subject)))],
      ['before', before ?? NULL],
      ['after', after ?? NULL],
    ]),
  );
  // A drift restore needs no record, as the next plan finds the drift again.
  const intent = purpose === 'restore' ? [] : [noteUnfinished(spec.id, UPDATE_INTERRUPTED, attempted)];
  const done = recordSteps({ ...decision, spec: recorded }, purpose === 'restore' ? undefined : epoch);
  return [
    ...(fields.some(({ subject }) => subject.kind === 'artifact') ? copyArtifacts(spec, intent) : []),
    ...perform(spec, name ?? '', intent, done, {
      arguments: [{ name: 'opera_changes', expression: literal(list(changes)) }],
    }),
  ];
}

/** Reads back what an update has restored, so that a value which will not stay is accepted and plans settle. */
export function readBackSteps({ spec, fields }: NodeUpdate): Step[] {
  if (causedBy('drift', fields).length === 0) return [];
  return perform(spec, spec.steering.refresh ?? '', [], [], { mode: 'read-back' }).concat(
    progress(spec.id, { restored: undefined }),
  );
}

export function targetChangedSteps(spec: RelationshipSpec): Step[] {
  return perform(spec, TARGET_CHANGED, [], [progress(spec.id, { unfinishedUpdate: undefined }), adopt(spec)]);
}

/** A relationship stays bound while its edited operations run again. */
export function relationshipRerunSteps({ spec, fields }: RelationshipDecision, epoch: number): Step[] {
  return editedOperations(spec, fields, 'rerun').flatMap((operation) =>
    perform(spec, operation, [], [{ kind: 'reran', id: spec.id, operation, from: spec, epoch }]),
  );
}
