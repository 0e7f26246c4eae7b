import type { PlanOptions } from '../planner/change.js';
import { shellWord } from '../support/shell-word.js';

// What to do after a run has failed. The command named must do no more than the failed one was asked to.

/**
 * The flags that keep a run's scope. `--replace` becomes a target: the records hold what is left of it, and to give it
 * again would destroy what has been rebuilt.
 */
function scopeFlags({ targets = [], exclude = [], replace = [], onImmutable }: PlanOptions): string {
  const each = (flag: string, names: readonly string[]): string[] =>
    [...new Set(names)].map((name) => ` ${flag} ${shellWord(name)}`);
  return [
    ...each('--target', targets.length > 0 ? [...targets, ...replace] : []),
    ...each('--exclude', exclude),
    ...each('--on-immutable', onImmutable ? [onImmutable] : []),
  ].join('');
}

/** An undeploy is a clean-up only if nothing was deployed before the run. */
export function afterDeploy(wasLive: boolean): string {
  const cleanUp = wasLive ? '' : ", or clean up with 'opera undeploy --resume'";
  return `Mend the cause, then go on with 'opera deploy --resume'${cleanUp}.`;
}

export function afterUpdate(steering: PlanOptions): string {
  return `Mend the cause, then run 'opera update${scopeFlags(steering)}' again to finish.`;
}

/** The state has moved, so the saved plan is stale, and the template on disk may hold more than was approved. */
export function afterSavedPlan(file: string, steering: PlanOptions): string {
  const saved = shellWord(file);
  return `Mend the cause, then plan the rest with 'opera plan${scopeFlags(steering)} --out ${saved}', and run it with 'opera update --plan ${saved}'.`;
}

export function afterRollback(run: number, steering: PlanOptions, overridden: readonly string[]): string {
  const inputs = overridden.map((name) => ` --input ${shellWord(name)}=VALUE`).join('');
  return `Mend the cause, then run 'opera rollback ${run}${scopeFlags(steering)}${inputs}' to finish.`;
}

export function afterUndeploy(targets: readonly string[]): string {
  return `Mend the cause, then go on with 'opera undeploy --resume${scopeFlags({ targets })}'.`;
}
