import { isBegun, isExternal, isNode, isUp, shownState, type InstanceRecord, type Records } from './record.js';

export type LifecycleCommand = 'deploy' | 'update' | 'undeploy';

/** The latest command that set out to deploy or undeploy. */
export interface LastCommand {
  readonly command: LifecycleCommand;
  readonly finished: boolean;
  readonly byWorkflow?: true;
}

export type Status = 'deploying' | 'deployed' | 'undeploying' | 'undeployed' | 'error' | 'unknown';

/** `running`: a live writer holds the lock, so unfinished work is under way and not abandoned. */
export function statusOf(records: Records, last: LastCommand | undefined, running: boolean): Status {
  if (last?.finished === false) return !running ? 'error' : last.command === 'undeploy' ? 'undeploying' : 'deploying';
  const all = [...records.values()];
  if (all.some((record) => record.failed)) return 'error';
  const nodes = all.filter(isNode);
  if (nodes.length === 0) return last?.command === 'undeploy' ? 'undeployed' : 'deployed';
  if (nodes.every(isUp)) return 'deployed';
  return nodes.some(isBegun) ? 'unknown' : 'undeployed';
}

export function stateOf(record: InstanceRecord): string {
  if (isExternal(record.spec)) return 'external';
  if (record.gone) return 'gone';
  return record.failed || isNode(record) ? shownState(record) : record.stage;
}
