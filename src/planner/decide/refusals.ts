import { error, refusal, warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { isSetAside } from '../../model/instance-id.js';
import type { Spec } from '../../model/topology.js';
import { isBegun, type Records } from '../../records/record.js';
import { groupBy } from '../../support/group-by.js';
import { listed } from '../../support/words.js';
import { destroys, inWords, type Change, type OnImmutable } from '../change.js';
import type { Task } from '../tasks/task.js';
import type { Decision } from './decision.js';
import { nameOf } from './reasons.js';

const isProtected = (spec: Spec | undefined): boolean => spec?.kind === 'node' && spec.steering.protect === true;

const HOW_TO_UNPROTECT = "To allow it, first run an 'opera update' that only removes its opera.protect mark.";
const HOW_TO_ALLOW = 'Take the change back, or allow it with --on-immutable replace.';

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
  const found: Finding[] = [];
  for (const { id, action, conditional, reasons, fields } of changes.filter(destroys)) {
    const would = conditional ? 'might' : 'would';
    if ((isProtected(records.get(id)?.spec) && !isSetAside(id)) || isProtected(decisions.get(id)?.spec)) {
      const message = `${id} is protected, and this ${would} ${action} it: ${inWords(reasons)}`;
      found.push({ id, say: () => error('protected', message, HOW_TO_UNPROTECT) });
    }
    const forcing = onImmutable === 'error' ? fields.filter((field) => field.forcesReplacement) : [];
    const cause = `Changing ${forcing.map(nameOf).join(', ')} ${would} replace`;
    if (forcing.length > 0) found.push({ id, say: (ids) => error('immutable', `${cause} ${ids}`, HOW_TO_ALLOW) });
  }
  for (const [id, { heldBack }] of decisions) {
    for (const field of heldBack) {
      const name = nameOf(field);
      if (field.cause === 'drift') {
        const message = `${name} of ${id} has drifted, and only a replacement would restore it`;
        found.push({ id, say: () => warning('drift', message, `To restore it, run 'opera update --replace ${id}'.`) });
      } else if (onImmutable !== 'ignore') {
        const cause = field.cause === 'unknown' ? `If ${name} turns out to differ, that` : `The change to ${name}`;
        found.push({ id, say: (ids) => warning('immutable', `${cause} would replace ${ids}, and stays pending`) });
      }
    }
  }
  const likeness = ({ id, say }: Finding): string => `${decisions.get(id)?.spec.name} ${say('').message}`;
  return [...groupBy(found, likeness).values()].map((alike) => alike[0]!.say(listed(alike.map(({ id }) => id))));
}

/** What is to be said of an instance. Those of one template of which the same is said share a diagnostic. */
interface Finding {
  readonly id: string;
  readonly say: (ids: string) => Diagnostic;
}
