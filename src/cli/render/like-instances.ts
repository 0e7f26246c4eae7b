import type { ChangeReport, RecordedReport } from '../../engine/plan-report.js';
import type { Reason } from '../../planner/change.js';
import { groupBy } from '../../support/group-by.js';
import { VARIES } from '../../support/placeholders.js';
import { string } from '../../values/value.js';
import { oneLine } from './words.js';

/** What several instances of one template have in common. */
export interface Group<Item> {
  readonly item: Item;
  readonly ids: readonly string[];
}

/** The index at the end of an instance's id, wherever such an id stands. */
const INDEX = /(?<=_)\d+(?!\w)/g;
const MOST_IN_FULL = 3;
const MOST_BATCHES = 6;

const anyIndex = (text: string): string => text.replace(INDEX, '*');

/** Reasons may name other instances: those that differ only in which one read as `vm_*`. */
export function groupChanges(changes: readonly ChangeReport[]): Group<ChangeReport>[] {
  const likeness = (change: ChangeReport): string =>
    JSON.stringify({
      ...change,
      id: anyIndex(change.id),
      batch: change.batch?.count,
      renamedFrom: anyIndex(change.renamedFrom ?? ''),
      reasons: change.reasons.map(({ text }) => anyIndex(text)),
    });
  const alike = [...groupBy(changes, (change) => likeness(withoutOutdated(change))).values()].flatMap((group) => {
    const exact = [...groupBy(group, likeness).values()];
    return exact.length > MOST_IN_FULL ? [group.map(withoutOutdated)] : exact;
  });
  return alike.map((group) => {
    const reasons = group[0]!.reasons.map((reason, index) =>
      group.every((other) => other.reasons[index]!.text === reason.text)
        ? reason
        : { ...reason, text: anyIndex(reason.text) },
    );
    return { item: { ...group[0]!, reasons: [...reasons, ...batchesOf(group)] }, ids: group.map(({ id }) => id) };
  });
}

/** Where a value is known only after apply, what each instance had before tells a reviewer little. */
function withoutOutdated(change: ChangeReport): ChangeReport {
  const fields = change.fields.map((field) =>
    field.before && field.after?.kind === 'unknown' ? { ...field, before: string(VARIES) } : field,
  );
  return { ...change, fields };
}

/** Such as `batch 1 of 3: app_0, app_1`. */
function batchesOf(group: readonly ChangeReport[]): Reason[] {
  const count = group[0]!.batch?.count;
  if (count === undefined) return [];
  const batches = [...groupBy(group, ({ batch }) => batch!.number)].sort(([a], [b]) => a - b);
  const texts = batches.map(
    ([number, members]) =>
      `batch ${number} of ${count}${group.length > 1 ? `: ${nameInstances(members.map(({ id }) => id))}` : ''}`,
  );
  const shown =
    texts.length > MOST_BATCHES ? [...texts.slice(0, MOST_BATCHES - 2), 'and so on, up to', texts.at(-1)!] : texts;
  return shown.map((text) => ({ text, evident: false }));
}

export function groupRecorded(recorded: readonly RecordedReport[]): Group<RecordedReport>[] {
  const groups = groupBy(recorded, ({ id, fields }) => JSON.stringify([anyIndex(id), fields]));
  return [...groups.values()].map((group) => ({ item: group[0]!, ids: group.map(({ id }) => id) }));
}

/** Such as `web_0 to web_7, web_9`. Every instance is named, or lies in a run that is. */
export function nameInstances(ids: readonly string[]): string {
  const indexed = ids.map((id) => ({ id: oneLine(id), indexes: (id.match(INDEX) ?? []).map(Number) }));
  indexed.sort((a, b) => a.indexes.map((index, at) => index - b.indexes[at]!).find(Boolean) ?? 0);
  const runs: { ids: string[]; stride?: string }[] = [];
  for (const [at, { id, indexes }] of indexed.entries()) {
    const stride = indexes.map((index, part) => index - (indexed[at - 1]?.indexes[part] ?? NaN)).join();
    const run = runs.at(-1);
    if (run && /^[01](,[01])*$/.test(stride) && (run.stride ??= stride) === stride) run.ids.push(id);
    else runs.push({ ids: [id] });
  }
  return runs
    .map((run) => (run.ids.length > MOST_IN_FULL ? `${run.ids[0]} to ${run.ids.at(-1)}` : run.ids.join(', ')))
    .join(', ');
}
