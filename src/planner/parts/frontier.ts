// A node that needs the end of a chain, or every link of it, would make each part as large as the whole. So a part
// decides only some nodes. The unfinished nodes next to them are its frontier: they keep their last decision, and wait.

import { reachable } from '../../graph/order.js';
import { idOfKey } from '../../model/instance-id.js';
import { isUnproven } from '../../records/generations.js';
import { cached } from '../../support/cached.js';
import { isTornDown, startsOver, waits, type NodeDecision } from '../decide/decision.js';
import type { Plan } from '../plan.js';
import type { LastDecisions } from '../rest.js';
import type { Backlog } from './backlog.js';
import type { Instances } from './instances.js';

export interface Extent {
  readonly decided: ReadonlySet<string>;
  readonly frontier: LastDecisions;
}

export class Frontier {
  private readonly decisions = new Map<string, NodeDecision | undefined>();
  /** Those of each node that may not be finished yet. */
  private readonly producers = new Map<string, string[]>();
  /** The waiting nodes that have the create-before-destroy mark, each with the node that passed it, if one did. */
  readonly marked = new Map<string, string | undefined>();
  private readonly passedTo = new Map<string | undefined, Set<string>>();

  constructor(
    private readonly instances: Instances,
    private readonly backlog: Backlog,
    whole: Plan,
  ) {
    this.note(whole.waiting.keys(), whole);
  }

  /** Takes in what a round made of the nodes that it `decided`. Their fields, which may be many, were shown then. */
  note(decided: Iterable<string>, { waiting, marked, records }: Plan): void {
    for (const id of decided) {
      const decision = waiting.get(id);
      if (waiting.has(id)) this.decisions.set(id, decision && { ...decision, fields: [], heldBack: [] });
      else this.decisions.delete(id);
      if (waiting.has(id) && marked.has(id)) this.marked.set(id, marked.get(id));
      else this.marked.delete(id);
    }
    for (const [id, from] of marked) cached(this.passedTo, from, () => new Set()).add(id);
    const wentDown = [...marked.keys()].filter((id) => !waiting.has(id) && !isUnproven(records.get(id)));
    // A node that went down at once keeps nothing up. Those that it marked are decided afresh, with their dependents.
    const markedBy = (from: string): string[] =>
      [...(this.passedTo.get(from) ?? [])].filter((id) => this.marked.get(id) === from);
    for (const id of reachable(wentDown, markedBy)) for (const known of [this.marked, this.decisions]) known.delete(id);
  }

  /** Whether its last decision was to replace it, whatever it reads. */
  isToBeReplaced(id: string): boolean {
    return isTornDown(this.decisions.get(id));
  }

  /** Whether its last decision left open if it is replaced. */
  isInDoubt(id: string): boolean {
    const decision = this.decisions.get(id);
    return startsOver(decision) && waits(decision);
  }

  /** Whether it is replaced if one of its targets is, and waits for no value that would settle that. */
  hangsOnTargets(id: string): boolean {
    if (!this.isInDoubt(id)) return false;
    const producers = cached(this.producers, id, () => this.instances.graph.earlierProducersFor(id));
    while (producers.length > 0 && !this.backlog.has(producers.at(-1)!)) producers.pop();
    return producers.length === 0;
  }

  /** Whether it awaits so many nodes that it is not decided again for each of them. */
  isFar(id: string): boolean {
    return this.backlog.awaitsMany(id) && this.decisions.has(id);
  }

  /** A part that decides the `taken` nodes. Unless its `inputsMayWait`, it decides all that they wait for too. */
  extentOf(taken: ReadonlySet<string>, inputsMayWait: boolean): Extent {
    const { instances, backlog } = this;
    const inputsOf = (id: string): string[] => instances.inputsOf(id).filter((other) => backlog.has(other));
    const decided = reachable(taken, (id) => [
      ...inputsOf(id).filter((other) => !(inputsMayWait && this.decisions.has(other))),
      ...instances.readThroughBy(id).filter((other) => backlog.has(other) && !this.changesValues(other)),
      ...(backlog.has(id) ? instances.supersededFor(id) : []),
      ...instances.leavingFor(id),
      ...instances.siblingsOf(id),
    ]);
    const sources = [...decided].flatMap((id) => instances.bindingsTo(id)).map(({ source }) => idOfKey(source));
    const frontier = [...[...decided].flatMap(inputsOf), ...sources.filter((id) => this.isFar(id))];
    return {
      decided,
      frontier: new Map(frontier.filter((id) => !decided.has(id)).map((id) => [id, this.decisions.get(id)])),
    };
  }

  /** If so, all that is read of it is unknown, wherever it has the value from. */
  private changesValues(id: string): boolean {
    const decision = this.decisions.get(id);
    return decision?.action === 'update' ? decision.purpose !== 'restore' : (decision?.action ?? 'keep') !== 'keep';
  }
}
