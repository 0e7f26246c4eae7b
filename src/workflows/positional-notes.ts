import { idOfKey } from '../model/instance-id.js';
import type { Activity, Workflow } from '../model/workflow.js';
import type { InstanceRecord, Records } from '../records/record.js';
import { activitiesOf } from './outline.js';

const isPositional = (note: string): boolean => /^(?:un)?deploy\/.*\/\d+$/s.test(note);
const positionsOf = (activities: readonly Activity[]): string[] => activities.map((_, index) => `${index}`);

/**
 * Earlier releases noted a finished activity by its position in its step, as `deploy/seed/0`.
 * Only the workflows that are stored with such notes say which activity that was.
 */
export function withLabelledNotes(records: Records, stored: readonly Workflow[]): Records {
  const outdated = [...records.values()].filter(({ doneSteps }) => doneSteps?.some(isPositional));
  if (outdated.length === 0) return records;
  const keys = new Map(
    stored.flatMap((workflow) => {
      const positional = activitiesOf(workflow, stored, positionsOf);
      return activitiesOf(workflow, stored).map(({ instance, key }, at) => [
        `${instance}\0${positional[at]!.key}`,
        key,
      ]);
    }),
  );
  const labelled = (record: InstanceRecord): InstanceRecord => ({
    ...record,
    doneSteps: record.doneSteps?.map((note) => keys.get(`${idOfKey(record.spec.id)}\0${note}`) ?? note),
  });
  return new Map([...records, ...outdated.map((record) => [record.spec.id, labelled(record)] as const)]);
}
