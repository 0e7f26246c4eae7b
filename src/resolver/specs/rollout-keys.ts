import type { Steering } from '../../model/topology.js';
import type { Assignment } from '../../syntax/type-definitions.js';
import { flagOf } from '../metadata.js';
import type { Reporter } from '../report.js';

type RolloutSteering = Pick<Steering, 'batch' | 'createBeforeDestroy' | 'retain'>;

export function rolloutSteeringOf(metadata: ReadonlyMap<string, Assignment>, report: Reporter): RolloutSteering {
  const isSet = (key: string): boolean => metadata.has(key) && flagOf(metadata.get(key)!, report);
  const batch = batchOf(metadata.get('opera.batch'), report);
  return {
    ...(batch && { batch }),
    ...(isSet('opera.create_before_destroy') && { createBeforeDestroy: true }),
    ...(isSet('opera.retain') && { retain: true }),
  };
}

/** An empty value switches off what a type has set. */
function batchOf(entry: Assignment | undefined, report: Reporter): Steering['batch'] {
  if (!entry) return undefined;
  const { value } = entry;
  if (value.kind === 'scalar' && (value.core === 'null' || value.text === '')) return undefined;
  const [, digits, percent] = /^(\d{1,9})\s*(%?)$/.exec(value.kind === 'scalar' ? value.text.trim() : '') ?? [];
  const size = Number(digits);
  if (size >= 1 && (!percent || size <= 100)) return { size, unit: percent ? 'percent' : 'instances' };
  report.error(value, 'bad-metadata', `'opera.batch' must be a whole number from 1, or a share from "1%" to "100%".`);
  return undefined;
}
