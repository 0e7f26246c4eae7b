import { error, refusal, warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { isSetAside } from '../../model/instance-id.js';
import type { Spec } from '../../model/topology.js';
import { isBegun, type Records } from '../../records/record.js';
import { destroys, inWords, type Change, type OnImmutable } from '../change.js';
import type { Task } from '../tasks/task.js';
import type { Decision } from './decision.js';
import { nameOf } from './reasons.js';

const isProtected = (spec: Spec | undefined): boolean => spec?.kind === 'node' && spec.steering.protect === true;

const HOW_TO_UNPROTECT = "To allow it, first run an 'opera update' that only removes its opera.protect mark.";

/** Workflows, triggers and single operations have no plan, but must spare protected nodes too. */
export function refuseProtected(records: Records, tasks: readonly Task[]): void {
  for (const step of tasks.flatMap(({ steps }) => steps)) {
    const record =
      step.kind === 'clear' || (step.kind === 'progress' && step.set.planned) ? records.get(step.id) : undefined;
    if (record && isBegun(record) && isProtected(record.spec))
      throw refusal(
        'protected',
        `${record.spec.id} is protected, and this might delete it or its host`,
        HOW_TO_UNPROTECT,
      );
  }
}

/** Why a plan must not run, and what it leaves undone. */
export function refusals(
  changes: readonly Change[],
  records: Records,
  decisions: ReadonlyMap<string, Decision>,
  onImmutable: OnImmutable,
): Diagnostic[] {
  const found: Diagnostic[] = [];
  for (const { id, action, conditional, reasons, fields } of changes.filter(destroys)) {
    const would = conditional ? 'might' : 'would';
    if ((isProtected(records.get(id)?.spec) && !isSetAside(id)) || isProtected(decisions.get(id)?.spec)) {
      const message = `${id} is protected, and this ${would} ${action} it: ${inWords(reasons)}`;
      found.push(error('protected', message, HOW_TO_UNPROTECT));
    }
    const forcing = onImmutable === 'error' ? fields.filter((field) => field.forcesReplacement) : [];
    if (forcing.length > 0) {
      const message = `Changing ${forcing.map(nameOf).join(', ')} ${would} replace ${id}`;
      found.push(error('immutable', message, 'Take the change back, or allow it with --on-immutable replace.'));
    }
  }
  for (const { spec, heldBack } of decisions.values()) {
    for (const field of heldBack) {
      if (field.cause === 'drift') {
        const message = `${nameOf(field)} of ${spec.id} has drifted, and only a replacement would restore it`;
        found.push(warning('drift', message, `To restore it, update with --replace ${spec.name}.`));
      } else if (onImmutable !== 'ignore') {
        const message =
          field.cause === 'unknown'
            ? `If ${nameOf(field)} turns out to differ, that would replace ${spec.id}, and stays pending`
            : `The change to ${nameOf(field)} would replace ${spec.id}, and stays pending`;
        found.push(warning('immutable', message));
      }
    }
  }
  return found;
}
