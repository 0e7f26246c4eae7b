// What a plan knows to be amiss and leaves alone. Each warning names the way out.

import { warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { operationOf } from '../../model/lifecycle.js';
import { isBegun, isUp, type Records } from '../../records/record.js';
import { groupBy } from '../../support/group-by.js';
import { listed } from '../../support/words.js';
import { editedOperations } from '../compare/edited-files.js';
import type { WantedGraph } from '../wanted-graph.js';
import { goesWithTarget, wasSpared } from './causes.js';
import { allDecisions, type Decisions } from './decide.js';
import { startsOver } from './decision.js';
import { short } from './reasons.js';

export function staleWarnings(decisions: Decisions, wantedGraph: WantedGraph): Diagnostic[] {
  return allDecisions(decisions).flatMap(({ spec, stale }) => {
    if (stale.left.length === 0) return [];
    const node = wantedGraph.ownerOf(spec.id);
    const moved = stale.left.map((mark) =>
      mark.kind === 'read'
        ? `${mark.read.name} of ${mark.read.instance} has moved since it was read`
        : `${mark.target}, which it requires, was gone`,
    );
    return [
      warning(
        'stale',
        `${spec.id} is stale, and cannot be updated in place: ${listed(moved, '; ', 3)}`,
        `Build it again with 'opera update --replace ${node}', or keep it as it is with 'opera state accept ${node}'.`,
      ),
    ];
  });
}

/** An update operation stands in for an edited operation, whose new files it may know nothing of. */
export function unrunEditWarnings({ nodes }: Decisions): Diagnostic[] {
  const unrun = [...nodes.values()].flatMap(({ action, spec, fields }) =>
    editedOperations(spec, action === 'update' ? fields : [], 'change')
      .filter((name) => name !== spec.steering.update && operationOf(spec, name))
      .map(
        (name) => `The files of ${short(name)} on ${spec.name} were edited, but only ${spec.steering.update} will run`,
      ),
  );
  const hint = "To run the edited operation, give the node the metadata 'opera.on_edit: rerun'.";
  return [...new Set(unrun)].map((message) => warning('edit-not-run', message, hint));
}

/** `--exclude` and `--target` can take a rollout past an instance that has failed, which it would else finish first. */
export function passedOverWarnings(records: Records, { nodes }: Decisions, wantedGraph: WantedGraph): Diagnostic[] {
  const batched = wantedGraph.topology.nodes.filter(({ steering }) => steering.batch);
  return [...groupBy(batched, ({ name }) => name)].flatMap(([name, instances]) => {
    const ids = instances.map(({ id }) => id);
    const down = ids.filter((id) => !nodes.has(id) && isBegun(records.get(id)) && !isUp(records.get(id)));
    const goesOn = ids.some((id) => ['update', 'replace'].includes(nodes.get(id)?.action ?? ''));
    if (down.length === 0 || !goesOn) return [];
    const message = `The rollout of ${name} goes on while ${listed(down, ', ', 10)} stays down, so more than a batch may be`;
    return [warning('outage', message, "To finish that first, run 'opera update' without --target or --exclude.")];
  });
}

/** The nodes that rule 3 would have replaced, had they not waited for a value that came back the same. */
export function sparedWarnings(records: Records, { nodes, relationships }: Decisions): Diagnostic[] {
  const spared = [...relationships.values()].flatMap(({ spec }) => {
    const source = nodes.get(spec.source);
    const stays = source?.settlement.kind === 'adopt' && !startsOver(source) && isBegun(records.get(spec.source));
    return wasSpared(records, spec) && stays && goesWithTarget(source.spec, spec)
      ? [[spec.source, spec.target] as const]
      : [];
  });
  return [...new Map(spared)].map(([id, target]) =>
    warning(
      'spared',
      `${id} was kept, as what it reads came back the same, but whatever it built inside the old ${target} is lost`,
      `To build it again, run 'opera update --replace ${id}'.`,
    ),
  );
}
