import { refusal } from '../diagnostics/diagnostic.js';
import { suggest } from '../diagnostics/suggest.js';
import { reachable } from '../graph/order.js';
import { findSlot } from '../model/expression.js';
import { BRING_UP, operationOf } from '../model/lifecycle.js';
import type { NodeSpec, RelationshipSpec, Spec, Topology } from '../model/topology.js';
import { answersTo } from '../records/find.js';
import {
  isBegun,
  isExternal,
  isUp,
  newRecord,
  type InstanceRecord,
  type Records,
  type SlotValue,
} from '../records/record.js';
import { storeReport } from '../records/reported.js';
import { shellWord } from '../support/shell-word.js';
import { listed } from '../support/words.js';
import { adopt, buildSteps, perform, progress } from './tasks/steps.js';
import { announced, type Schedule, type Step } from './tasks/task.js';
import { WantedGraph } from './wanted-graph.js';

export interface Import {
  readonly node: NodeSpec;
  readonly attributes: readonly SlotValue[];
  readonly generation: number;
  /** Runs the operations of its relationships, which otherwise count as bound. */
  readonly bind: boolean;
}

export interface ImportPlan {
  /** Records the node as started, and reads it with its refresh operation. */
  readonly reading: Schedule;
  /** Binds its relationships, once it is known to exist. */
  readonly binding: (records: Records) => Schedule;
  /** The nodes that it requires and that are brought up with it, as that runs nothing. */
  readonly broughtUp: readonly string[];
}

/** The one wanted instance that `name` stands for. Throws an `OperaError` if that cannot be imported. */
export function nodeToImport(name: string, records: Records, { nodes }: Topology): NodeSpec {
  const exact = nodes.filter(({ id }) => id === name);
  const found = exact.length > 0 ? exact : nodes.filter((spec) => answersTo(spec, name, { inside: true }));
  const [node] = found;
  if (!node) {
    const known = nodes.flatMap((spec) => [spec.name, spec.id]);
    throw refusal('unknown-node', `The template has no node or instance '${name}'`, suggest(name, known));
  }
  if (found.length > 1) {
    const ids = found.map(({ id }) => id);
    throw refusal('cannot-import', `${name} has ${ids.length} instances`, `Name one of ${listed(ids, ', ', 10)}.`);
  }
  if (isExternal(node))
    throw refusal('cannot-import', `${node.id} comes from the inventory, so it is not opera's to import`);
  const id = deployedAs(node, records);
  if (id !== undefined) {
    const state = isUp(records.get(id)) ? 'deployed' : 'partly deployed';
    throw refusal(
      'cannot-import',
      `${node.id} is already ${state}${id === node.id ? '' : `, as ${id}`}`,
      `To import something else in its place, first forget it with 'opera state rm ${id}'.`,
    );
  }
  return node;
}

/** The id that the state has for a begun node: its former one, until an update has renamed it. */
function deployedAs({ id, steering }: NodeSpec, records: Records): string | undefined {
  return [id, steering.renamedFrom ?? id].find((each) => isBegun(records.get(each)));
}

/** Adopts something that exists. None of its bring-up runs. */
export function planImport(records: Records, topology: Topology, imported: Import): ImportPlan {
  const { node, attributes, generation: number, bind } = imported;
  const wantedGraph = new WantedGraph(topology);
  const broughtUp = requiredFirst(node, records, wantedGraph);
  const outgoing = wantedGraph.outgoing(node.id);
  const specs = [...broughtUp, node].flatMap((spec) => [spec, ...wantedGraph.outgoing(spec.id)]);
  const wanted = new Map(specs.map((spec) => [spec.id, spec]));

  // The epoch stays, as it tells the readers of an instance that was forgotten that its values are new.
  const blank = (spec: Spec): InstanceRecord => ({ ...newRecord(spec), epoch: records.get(spec.id)?.epoch ?? 0 });
  const prepared = new Map([...records, ...specs.map((spec) => [spec.id, blank(spec)] as const)]);
  const latest = Math.max(number, records.get(node.id)?.generation?.latest ?? 1);
  const numbered = { ...blank(node), ...(latest > 1 && { generation: { number, latest } }) };
  prepared.set(node.id, attributes.reduce(withAttribute, numbered));

  const refresh = perform(node, node.steering.refresh ?? '', [], [], { mode: 'observe' });
  const reading = [
    ...broughtUp.flatMap((spec) => [...started(spec), ...wantedGraph.outgoing(spec.id).flatMap(bound)]),
    ...started(node),
    ...(refresh.length > 0 ? announced(node.id, 'refresh', refresh) : []),
  ];
  const pending = outgoing.map((spec) => ({ spec, doneSteps: [] }));
  const binding = bind
    ? [...outgoing.map(adopt), ...buildSteps(node, 'started', pending, [])]
    : outgoing.flatMap(bound);
  const scheduleOf = (from: Records, steps: readonly Step[]): Schedule => ({
    records: from,
    wanted,
    tasks: [{ after: [], steps }],
  });
  return {
    reading: scheduleOf(prepared, reading),
    binding: (read) => scheduleOf(read, announced(node.id, 'import', binding)),
    broughtUp: broughtUp.filter((spec) => !isExternal(spec)).map(({ id }) => id),
  };
}

const started = (spec: NodeSpec): Step[] => [adopt(spec), progress(spec.id, { stage: 'started' })];
const bound = (spec: RelationshipSpec): Step[] => [adopt(spec), progress(spec.id, { stage: 'bound' })];

/** A value given for a property describes the world, as a refresh would, so where it differs it is drift. */
function withAttribute(record: InstanceRecord, { value, ...slot }: SlotValue): InstanceRecord {
  const origin = findSlot(record.spec.properties, slot) ? 'refresh' : 'operation';
  return storeReport(record, { slot, path: [], value, origin }).record;
}

/** What the node requires and is not up, in order. Throws an `OperaError` if bringing any of it up would run something. */
function requiredFirst(node: NodeSpec, records: Records, wantedGraph: WantedGraph): NodeSpec[] {
  const missing = reachable([node.id], (id) => wantedGraph.requiredBy(id).filter((it) => !isUp(records.get(it))));
  const specs = wantedGraph.order.filter(({ id }) => id !== node.id && missing.has(id));
  const runsSomething = (spec: NodeSpec): boolean =>
    spec.artifacts.some(({ deployPath }) => deployPath !== undefined) ||
    operationOf(spec, spec.steering.check) !== undefined ||
    [spec, ...wantedGraph.outgoing(spec.id)].some((part) =>
      BRING_UP[part.kind].some((name) => operationOf(part, name)),
    );
  const blocking = specs
    .filter((spec) => deployedAs(spec, records) !== undefined || runsSomething(spec))
    .map(({ id }) => id);
  if (blocking.length === 0) return specs;
  throw refusal(
    'not-deployed',
    `${node.id} requires ${listed(blocking, ', ', 10)}, which must be deployed or imported first`,
    `Import what exists already, and deploy the rest as in 'opera update --target ${shellWord(blocking[0]!)}'.`,
  );
}
