import {
  assembleGraph,
  notesByState,
  notesOnChange,
  specsOf,
  standingByState,
  type Graph,
} from '../engine/graph-view.js';
import { loadDesired } from '../engine/load.js';
import { withState } from '../engine/open-state.js';
import {
  steeringOf,
  templateOf,
  type StateOptions,
  type SteeringOptions,
  type TemplateOptions,
} from '../engine/options.js';
import { refuseUnknownDeployment, requireState } from '../engine/require-state.js';
import { plan } from '../planner/plan.js';

export interface GraphOptions extends StateOptions, TemplateOptions, SteeringOptions {
  /** Default: `plan` if a template is given, else `state`. */
  readonly colorBy?: 'state' | 'plan';
}

/** The instances of a template or of the deployment. It changes nothing, and takes no lock. */
export function graph(options: GraphOptions = {}): Promise<Graph> {
  const { template, colorBy = template === undefined ? 'state' : 'plan' } = options;
  return withState(options, async (state) => {
    const { records } = state;
    if (template === undefined && colorBy === 'state') {
      await requireState(state);
      return assembleGraph(specsOf(records), standingByState(records), notesByState(records));
    }
    if (templateOf(options) === undefined) await refuseUnknownDeployment(state);
    const { topology } = await loadDesired(options, state);
    const wanted = [...topology.nodes, ...topology.relationships];
    if (colorBy === 'state') return assembleGraph(wanted, standingByState(records), notesByState(records));

    const planned = plan(records, topology, { ...steeringOf(options), preview: true });
    const changes = new Map(planned.changes.map((change) => [change.id, change]));
    const leaving = specsOf(planned.records).filter(({ id }) =>
      ['delete', 'forget'].includes(changes.get(id)?.action ?? ''),
    );
    return assembleGraph(
      [...wanted, ...leaving],
      (spec) => {
        const change = changes.get(spec.id);
        return change?.incidental ? undefined : (change?.action ?? (spec.kind === 'node' ? 'unchanged' : undefined));
      },
      (id) => (changes.has(id) ? notesOnChange(changes.get(id)!) : []),
    );
  });
}
