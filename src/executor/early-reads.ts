import { warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import { reachable } from '../graph/order.js';
import type { Spec } from '../model/topology.js';
import type { OperationStep } from '../planner/tasks/task.js';
import { readFinder, type ReadFinder } from '../records/read-finder.js';
import { isRelationship, isUp, type Records } from '../records/record.js';
import type { CurrentView } from '../records/views.js';
import { groupBy } from '../support/group-by.js';

/** Only requirements order a first deploy, so an operation may run before the node whose attribute it reads. */
export class EarlyReads {
  /** One warning serves all instances of a template. */
  private readonly warned = new Set<string>();
  private readonly findUnset: ReadFinder;

  constructor(
    private readonly records: Records,
    private readonly specOf: (id: string) => Spec | undefined,
    current: CurrentView,
  ) {
    this.findUnset = readFinder(
      specOf,
      (read) => read.kind === 'attribute' && !isUp(records.get(read.instance)) && !current.observe(read).value,
      (read) => current.observe(read),
    );
  }

  /** `view` is the call's own. Between batches it still has the values of an old generation. */
  warningsFor({ spec, operation }: OperationStep, view: CurrentView): Diagnostic[] {
    const expressions = operation?.inputs.map(({ expression }) => expression) ?? [];
    const ends = spec.kind === 'node' ? [spec.id] : [spec.id, spec.source, spec.target];
    return this.findUnset(expressions).flatMap((read) => {
      const [reader, producer] = [this.nodeOf(spec.id), this.nodeOf(read.instance)];
      if (!reader || !producer || ends.includes(producer.id) || view.observe(read).value) return [];
      const key = [reader.name, producer.name, read.name].join('\0');
      if (this.warned.has(key)) return [];
      this.warned.add(key);
      const message = `${operation?.name} on ${spec.id} reads ${read.name} of ${read.instance}, which is not set yet, as ${reader.name} has no requirement on ${producer.name}`;
      const hint = this.requires(producer.id, reader.id)
        ? `${producer.name} requires ${reader.name}, so read it in an operation of their relationship, such as add_source.`
        : `Add 'dependency: ${producer.name}' to the requirements of ${reader.name}.`;
      return [warning('early-read', message, hint)];
    });
  }

  /** A relationship is built with its source. */
  private nodeOf(id: string): Spec | undefined {
    const spec = this.specOf(id);
    return spec?.kind === 'relationship' ? this.specOf(spec.source) : spec;
  }

  private requires(source: string, target: string): boolean {
    const outgoing = groupBy([...this.records.values()].filter(isRelationship), ({ spec }) => spec.source);
    return reachable([source], (id) => outgoing.get(id)?.map(({ spec }) => spec.target) ?? []).has(target);
  }
}
