import type { CurrentView } from '../records/views.js';
import type { NodeDecision } from './decide/decision.js';
import type { Marks } from './rollout/marks.js';

/** The last decision on each node that a round left waiting. It is unset for a node that the run does not cover. */
export type LastDecisions = ReadonlyMap<string, NodeDecision | undefined>;

/** What stands for the other instances when only a part of a deployment is planned. */
export interface Rest {
  readonly view: CurrentView;
  /** The next one, among all records. */
  readonly epoch: number;
  /** Those of the part's frontier. */
  readonly decisions: LastDecisions;
  /** As the earlier rounds found them. */
  readonly marked: Marks;
}
