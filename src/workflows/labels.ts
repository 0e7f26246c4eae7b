import type { Activity, Argument } from '../model/workflow.js';
import { asDeclared } from '../planner/compare/declared.js';
import { mask } from '../secrets/known-secrets.js';
import { sha256 } from '../support/sha256.js';
import { formatJson } from '../values/json.js';
import { NULL } from '../values/value.js';

const DIGEST_LENGTH = 12;

/**
 * Names each of a step's activities by what it does and its turn among like ones, which an edit to the others leaves
 * as it is. Records hold these names, so a change to their form repeats finished work.
 */
export function labelsOf(activities: readonly Activity[]): string[] {
  const turns = new Map<string, number>();
  return activities.map(describe).map((what) => {
    const turn = (turns.get(what) ?? 0) + 1;
    turns.set(what, turn);
    return `${what}#${turn}`;
  });
}

function describe(activity: Activity): string {
  switch (activity.kind) {
    case 'call':
      return `call:${activity.operation}${digestOf(activity.inputs)}`;
    case 'inline':
      return `inline:${activity.workflow}${digestOf(activity.inputs)}`;
    case 'delegate':
      return `delegate:${activity.workflow}`;
    case 'set-state':
      return `set-state:${activity.state}`;
  }
}

/** Secrets are left out: a digest would let them be guessed, and a new token is no reason to repeat a call. */
function digestOf(inputs: readonly Argument[]): string {
  const texts = inputs.map(({ name, expression }) => `${name}=${formatJson(mask(asDeclared(expression) ?? NULL))}`);
  return texts.length === 0 ? '' : `(${sha256(texts.sort().join('\0')).slice(0, DIGEST_LENGTH)})`;
}
