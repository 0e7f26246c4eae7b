import type { Header } from './format.js';
import { isBegun, isNode, isUp, type Records } from './record.js';

export type Status = 'deploying' | 'deployed' | 'undeploying' | 'undeployed' | 'error' | 'unknown';

/** `running`: a live writer holds the lock, so unfinished work is under way and not abandoned. */
export function statusOf(records: Records, last: Header['last'], running: boolean): Status {
  if (last?.finished === false) return !running ? 'error' : last.command === 'undeploy' ? 'undeploying' : 'deploying';
  const all = [...records.values()];
  if (all.some((record) => record.failed)) return 'error';
  const nodes = all.filter(isNode);
  if (nodes.length === 0) return last?.command === 'undeploy' ? 'undeployed' : 'deployed';
  if (nodes.every(isUp)) return 'deployed';
  return nodes.some(isBegun) ? 'unknown' : 'undeployed';
}
