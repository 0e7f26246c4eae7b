import { reachable } from '../graph/order.js';
import { groupBy } from '../support/group-by.js';
import { entry, isScalar, type Entries } from '../values/value.js';
import { isBegun, isNode, type Records } from './record.js';

/** The nodes that a refresh found gone, and those hosted on them. */
export function findGone(records: Records): Set<string> {
  const marked = [...records.values()].filter(({ gone }) => gone).map(({ spec }) => spec.id);
  if (marked.length === 0) return new Set();
  const guests = groupBy([...records.values()].filter(isNode).filter(isBegun), ({ spec }) => spec.host);
  return reachable(marked, (id) => (guests.get(id) ?? []).map(({ spec }) => spec.id));
}

/** What a refresh operation reports to say whether its instance is still there. */
export const EXISTS = 'opera_exists';

export function reportsGone(outputs: Entries): boolean {
  const exists = entry(outputs, EXISTS);
  return isScalar(exists) && /^(false|no|off|0)$/i.test(exists.text.trim());
}
