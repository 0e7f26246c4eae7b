// `app` has opera.create_before_destroy, hosts `plugin` and requires `config`, and all three are replaced.
// The old `app` serves until the end, so the old `plugin` and `config` must as well: the mark spreads to both.

import { error, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { idOfKey, isSetAside } from '../../model/instance-id.js';
import { DELETE, operationOf } from '../../model/lifecycle.js';
import { isNode, isServing, type Records } from '../../records/record.js';
import type { Decisions } from '../decide/decide.js';
import { isTornDown, waits } from '../decide/decision.js';
import { RecordedGraph } from '../recorded-graph.js';
import type { Marks } from './marks.js';

export interface CreateFirst {
  readonly replaced: Marks;
  /** The unwanted nodes and old generations that are torn down only after all else is done. */
  readonly late: ReadonlySet<string>;
  readonly refusals: readonly Diagnostic[];
}

/**
 * Conditional replacements count for the refusals, which would otherwise come only after something had run.
 * The `marked` nodes were passed the mark by nodes that `records` may lack.
 */
export function findCreateFirst(records: Records, decisions: Decisions, marked: Marks): CreateFirst {
  const recorded = new RecordedGraph(records);
  const mayBeReplaced = (key: string): boolean => decisions.nodes.get(key)?.action === 'replace';
  const isReplaced = (key: string): boolean => mayBeReplaced(key) && !waits(decisions.nodes.get(key));
  const { refusals } = spreadMark(records, decisions, recorded, marked, mayBeReplaced);
  return { ...spreadMark(records, decisions, recorded, marked, isReplaced), refusals };
}

function spreadMark(
  records: Records,
  { nodes, unwanted, gone }: Decisions,
  recorded: RecordedGraph,
  marked: Marks,
  isReplaced: (key: string) => boolean,
): CreateFirst {
  const serves = (key: string): boolean => isServing(records.get(key)) && !gone.has(key);
  const replaced = new Map<string, string | undefined>();
  const late = new Set<string>();
  for (const [id, { spec }] of nodes)
    if ((spec.steering.createBeforeDestroy || marked.has(id)) && isReplaced(id) && serves(id))
      replaced.set(id, marked.get(id));
  for (const key of unwanted) {
    const record = records.get(key);
    if (!isNode(record) || gone.has(key)) continue;
    if (isSetAside(key) ? record.wasStarted : record.spec.steering.createBeforeDestroy && serves(key)) late.add(key);
  }

  const refusals: [string, string][] = [];
  const outlasting = new Set([...replaced.keys(), ...late]);
  for (const key of outlasting) {
    const guests = recorded.guestsOf(key);
    for (const other of [...guests, ...recorded.requiredBy(key)]) {
      if (outlasting.has(other) || !serves(other)) continue;
      const mayDouble = guests.includes(other) || !operationOf(records.get(other)!.spec, DELETE);
      if (unwanted.has(other)) late.add(other);
      else if (!isReplaced(other)) continue;
      else if (mayDouble) replaced.set(other, idOfKey(key));
      else {
        if (replaced.has(key)) refusals.push([key, other]);
        continue;
      }
      outlasting.add(other);
    }
  }
  // What cannot outlive a node that goes down at once goes down with it.
  const goesAtOnce = (key: string): boolean =>
    (unwanted.has(key) || isTornDown(nodes.get(key))) && !late.has(key) && !replaced.has(key);
  for (const key of late.size > 0 ? recorded.order : [])
    if (recorded.cannotOutlive(key).some(goesAtOnce)) late.delete(key);
  return {
    replaced,
    late,
    refusals: refusals
      .filter(([, required]) => !replaced.has(required))
      .map(([id, required]) => cannotDouble(id, required)),
  };
}

function cannotDouble(id: string, required: string): Diagnostic {
  return error(
    'cannot-create-first',
    `${id} is created before it is destroyed, so ${required}, which it requires and which is or may be replaced too, would have to exist twice`,
    `If two of ${required} can exist at once, give it opera.create_before_destroy. If not, take that mark off ${id}.`,
  );
}
