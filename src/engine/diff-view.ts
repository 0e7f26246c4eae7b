import { findSlot } from '../model/expression.js';
import { instanceId } from '../model/instance-id.js';
import { operationOf } from '../model/lifecycle.js';
import { pathOf, wholeOf, type Subject } from '../model/subject.js';
import type { Field, RelationshipSpec, Spec } from '../model/topology.js';
import type { Change, FieldChange } from '../planner/change.js';
import type { Plan } from '../planner/plan.js';
import { fieldValue, orUnset } from '../records/fields.js';
import { isBegun, isUp, shownState, type InstanceRecord } from '../records/record.js';
import { lastReadView } from '../records/views.js';
import { groupBy } from '../support/group-by.js';
import { KNOWN_AFTER_APPLY } from '../support/placeholders.js';
import { NULL, list, string, transform, withValueAt, type Path, type Value } from '../values/value.js';
import { DiffLevel } from './diff-level.js';
import type { OpenState } from './open-state.js';

const pair = (before: string, after: string): Value => list([string(before), string(after)]);

export class DiffView {
  readonly root = new DiffLevel();
  private readonly nodes = this.root.at('nodes');
  private readonly actions: ReadonlyMap<string, Change>;

  constructor(
    private readonly planned: Plan,
    private readonly state: OpenState,
    private readonly templateOnly: boolean,
  ) {
    this.actions = new Map(planned.changes.map((change) => [change.id, change]));
    for (const change of planned.changes) if (change.kind === 'node') this.addNode(change);
    for (const [id, spec] of planned.wanted) {
      const before = this.applied(id);
      if (before && spec.kind === 'node')
        listNames(() => this.nodes.at(this.labelOf(id), 'attributes'), before.spec.attributes, spec.attributes);
    }
    const relationships = planned.changes.filter(({ kind, action }) => kind === 'relationship' && action !== 'rename');
    const bindingOf = ({ id }: Change): RelationshipSpec =>
      (planned.wanted.get(id) ?? planned.records.get(id)!.spec) as RelationshipSpec;
    for (const changes of groupBy(
      relationships,
      (change) => `${bindingOf(change).source}\0${bindingOf(change).requirement}`,
    ).values()) {
      this.addRequirement(changes.map((change) => ({ change, binding: bindingOf(change) })));
    }
  }

  private applied(id: string): InstanceRecord | undefined {
    const record = this.state.records.get(this.actions.get(id)?.renamedFrom ?? id);
    return isBegun(record) ? record : undefined;
  }

  /** xOpera knows one instance of each template; further ones go by their id. */
  private labelOf(id: string): string {
    const { name } = this.planned.wanted.get(id) ?? this.planned.records.get(id)!.spec;
    return id === instanceId(name, 0) ? name : id;
  }

  private addNode(change: Change): void {
    const label = this.labelOf(change.id);
    const before = this.applied(change.id);
    if (change.action === 'delete') return void this.nodes.deleted.add(label);
    if (!before) return void this.nodes.added.add(label);
    const level = this.nodes.at(label);
    if (change.renamedFrom) level.set('name', pair(before.spec.name, label));
    this.addFields(level, change, before);
    if (!isUp(before) && !this.templateOnly) level.set('state', pair(shownState(before), 'started'));
  }

  private addRequirement(members: readonly { change: Change; binding: RelationshipSpec }[]): void {
    const { source, requirement } = members[0]!.binding;
    if (!this.applied(source) || !this.planned.wanted.has(source)) return;
    const node = this.nodes.at(this.labelOf(source));
    const requirements = node.at('requirements');
    const targets = (action: string): string[] =>
      members
        .filter(({ change }) => change.action === action && (action === 'delete' || !this.applied(change.id)))
        .map(({ binding }) => this.labelOf(binding.target));
    const [lost, gained] = [targets('delete'), targets('create')];
    if (lost.length > 0 && gained.length > 0)
      requirements.at(requirement).set('target', pair(lost.join(', '), gained.join(', ')));
    else if (gained.length > 0) requirements.added.add(requirement);
    else if (lost.length > 0) requirements.deleted.add(requirement);

    for (const { change, binding } of members) {
      const before = this.applied(change.id);
      if (change.action === 'delete') continue;
      if (before) this.addFields(requirements.at(requirement, 'relationship'), change, before);
      if (!this.templateOnly && this.actions.get(binding.target)?.action === 'replace')
        node.append('dependencies', this.labelOf(binding.target));
    }
  }

  /** The plan names leaves, and xOpera whole values, so leaves are put back into the value that they belong to. */
  private addFields(level: DiffLevel, change: Change, before: InstanceRecord): void {
    const after = this.planned.wanted.get(change.id)!;
    const edits = change.fields.filter((field) => field.cause !== 'drift');
    for (const leaves of groupBy(edits, ({ subject }) => headOf(subject).join('\0')).values()) {
      const { subject, ...first } = leaves[0]!;
      const head = headOf(subject);
      const [parent, name] = [level.at(...head.slice(0, -1)), head.at(-1)!];
      if (subject.kind === 'identity') {
        if (subject.aspect === 'host' || subject.aspect === 'role') continue;
        level.set(subject.aspect === 'type' ? 'types' : name, list([first.before ?? NULL, first.after ?? NULL]));
      } else if (subject.kind === 'artifact' || subject.kind === 'implementation') {
        parent.set(name, string(`file ${fileBehind(subject, before.spec) ?? fileBehind(subject, after)}`));
      } else {
        const [old, now] = [fieldAt(subject, before.spec), fieldAt(subject, after)];
        const applied = orUnset(() => fieldValue(old, lastReadView(before)));
        if (!old || !now) parent[old ? 'deleted' : 'added'].add(name);
        else parent.set(name, this.wholeValues(applied, leaves, head.length));
      }
    }
  }

  private wholeValues(applied: Value | undefined, leaves: readonly FieldChange[], depth: number): Value {
    const put = (side: 'before' | 'after', order: readonly FieldChange[]): Value =>
      order.reduce(
        (whole, leaf) =>
          side === 'before' && !leaf.before ? whole : withValueAt(whole, pathOf(leaf.subject).slice(depth), leaf[side]),
        applied,
      ) ?? NULL;
    const removalsLast = [...leaves.filter((leaf) => leaf.after), ...leaves.filter((leaf) => !leaf.after).reverse()];
    const values = this.state.secrets.redact(list([put('before', leaves), put('after', removalsLast)]));
    return transform(values, (part) => (part.kind === 'unknown' ? string(KNOWN_AFTER_APPLY) : part));
  }
}

/** The path of a leaf's whole property, input or file. */
function headOf(subject: Subject): string[] {
  return pathOf(subject.kind === 'artifact' ? { ...subject, part: 'file' } : wholeOf(subject)).map(String);
}

function fieldAt(subject: Extract<Subject, { path: Path }>, spec: Spec): Field | undefined {
  return subject.kind === 'input'
    ? findSlot(operationOf(spec, subject.operation)?.inputs ?? [], { name: subject.name })
    : findSlot(spec.properties, subject.slot);
}

function fileBehind(
  subject: Extract<Subject, { kind: 'artifact' | 'implementation' }>,
  spec: Spec,
): string | undefined {
  if (subject.kind === 'artifact')
    return spec.kind === 'node' ? spec.artifacts.find(({ name }) => name === subject.name)?.file.path : undefined;
  const operation = operationOf(spec, subject.operation);
  return subject.part === 'primary'
    ? operation?.primary.path
    : operation?.dependencies.map(({ path }) => path).join(', ') || undefined;
}

function listNames(level: () => DiffLevel, before: readonly Field[], after: readonly Field[]): void {
  const own = (fields: readonly Field[]): string[] =>
    fields.filter((field) => !field.capability && !field.hidden).map(({ name }) => name);
  for (const name of own(after)) if (!own(before).includes(name)) level().added.add(name);
  for (const name of own(before)) if (!own(after).includes(name)) level().deleted.add(name);
}
