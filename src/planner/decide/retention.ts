import { error, warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { isSetAside } from '../../model/instance-id.js';
import { isBegun, isExternal, isNode, type InstanceRecord, type Records } from '../../records/record.js';
import { listed } from '../../support/words.js';
import { RecordedGraph } from '../recorded-graph.js';
import type { Decisions } from './decide.js';
import { startsOver } from './decision.js';

/** Whether it is forgotten and left running, where another would be deleted. A replacement deletes all the same. */
export function isRetained(record: InstanceRecord | undefined, { unwanted }: Decisions): boolean {
  if (!isNode(record) || !isBegun(record)) return false;
  const { id, steering } = record.spec;
  return steering.retain === true && unwanted.has(id) && !isSetAside(id);
}

/** A retained node cannot outlive its host, and may not work without the rest of what it requires. */
export function checkRetained(records: Records, decisions: Decisions): Diagnostic[] {
  const recorded = new RecordedGraph(records);
  const isDeleted = (key: string): boolean => {
    const record = records.get(key);
    if (!record || !isBegun(record) || isExternal(record.spec) || decisions.gone.has(key)) return false;
    return decisions.unwanted.has(key) ? !isRetained(record, decisions) : startsOver(decisions.nodes.get(key));
  };
  const retained = [...decisions.unwanted]
    .map((key) => records.get(key))
    .filter(isNode)
    .filter((record) => isRetained(record, decisions));
  return retained.flatMap(({ spec: { id, host } }) =>
    [...new Set(recorded.requiredBy(id))]
      .filter(isDeleted)
      .map((target) =>
        target === host
          ? error(
              'retained',
              `${id} is retained, and this would delete its host ${host}`,
              `First run an 'opera update' that gives ${host} opera.retain too, or that takes the mark off ${id}.`,
            )
          : warning('retained', `${id} is retained, but ${target}, which it requires, is deleted`),
      ),
  );
}

/** The mark holds only once it is recorded, which the update that also scales in is too late for. */
export function lateMarkWarnings(records: Records, decisions: Decisions): Diagnostic[] {
  const marked = new Set([...decisions.nodes.values()].flatMap(({ spec }) => (spec.steering.retain ? spec.name : [])));
  const deleted = [...decisions.unwanted].filter((key) => {
    const record = records.get(key);
    return (
      isNode(record) &&
      isBegun(record) &&
      marked.has(record.spec.name) &&
      !isSetAside(key) &&
      !isRetained(record, decisions)
    );
  });
  if (deleted.length === 0) return [];
  const message = `This deletes ${listed(deleted)}, as opera.retain holds only once an update has recorded it`;
  return [warning('retained', message, "To keep them, first run an 'opera update' that only adds the mark.")];
}
