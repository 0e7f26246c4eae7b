import { testedClauseOf } from '../../functions/constraints.js';
import type { Clause } from '../../model/clauses.js';
import type { Slot } from '../../model/expression.js';
import { cached } from '../../support/cached.js';
import type { ConstraintClause, Filter } from '../../syntax/definitions.js';
import type { Schema } from '../../values/schema.js';
import { children, isScalar } from '../../values/value.js';
import type { Instance, NodeEntity, SlotKind } from '../context.js';
import { readableDeclaration } from '../expressions/slots.js';
import type { DeclaredValues } from './declared.js';
import type { ConstraintReader } from './filters.js';

/** One string or integer value of each instance of a pool that has it. */
interface Column {
  readonly schema: Schema;
  readonly instances: readonly Instance[];
  readonly numbers: readonly number[];
  readonly positionsByText: ReadonlyMap<string, readonly number[]>;
}

/** Narrows a pool by one clause of a filter, so that many filters do not each test all of it in full. */
export class ValueIndex {
  private readonly columns = new Map<readonly NodeEntity[], Map<string, Column | undefined>>();

  constructor(private readonly values: DeclaredValues) {}

  /** Every instance that may pass, in the pool's order. Unset if the filters do not narrow it. */
  shortlist(
    pool: readonly NodeEntity[],
    filters: readonly Filter[],
    read: ConstraintReader,
  ): Iterable<Instance> | undefined {
    let inBounds: Iterable<Instance> | undefined;
    for (const { kind, slot, clause } of clausesOf(filters)) {
      const column = this.columnOf(pool, kind, slot);
      const constraint = column && read(clause, column.schema);
      const comparison = constraint && testedClauseOf(constraint);
      if (!comparison) continue;
      const equal = withText(column, comparison);
      if (equal) return equal;
      const bounds = column.schema.type === 'integer' && boundsOf(comparison);
      if (bounds) inBounds ??= between(column, ...bounds);
    }
    return inBounds;
  }

  private columnOf(pool: readonly NodeEntity[], kind: SlotKind, slot: Slot): Column | undefined {
    if (!this.columns.has(pool) && !pool.every(({ placed }) => placed)) return undefined;
    const ofPool = cached(this.columns, pool, () => new Map());
    return cached(ofPool, [kind, slot.capability, slot.name].join('\0'), () => this.build(pool, kind, slot));
  }

  /** Only strings and integers are equal exactly when their texts are. */
  private build(pool: readonly NodeEntity[], kind: SlotKind, slot: Slot): Column | undefined {
    const { capability } = slot;
    // A filter may also name a capability by its type.
    if (capability !== undefined && !pool.every(({ shape }) => shape.capabilities.has(capability))) return undefined;
    const instances: Instance[] = [];
    const numbers: number[] = [];
    const positionsByText = new Map<string, number[]>();
    let schema: Schema | undefined;
    for (const instance of pool.flatMap((node) => node.instances)) {
      const declared = readableDeclaration(instance.entity, kind, slot)?.schema;
      const value = declared && this.values.slot(instance, kind, slot);
      if (!value || value.kind === 'null') continue;
      schema ??= declared;
      if (value.kind !== 'string' && value.kind !== 'integer') return undefined;
      if (value.kind !== schema.type || declared.type !== schema.type) return undefined;
      cached(positionsByText, value.text, () => []).push(instances.length);
      instances.push(instance);
      numbers.push(Number(value.text));
    }
    return schema && { schema, instances, numbers, positionsByText };
  }
}

function* clausesOf(filters: readonly Filter[]): Iterable<{ kind: SlotKind; slot: Slot; clause: ConstraintClause }> {
  for (const filter of filters.filter((each) => each.kind === 'fields')) {
    for (const part of [filter, ...filter.capabilities]) {
      const capability = 'name' in part ? part.name.text : undefined;
      for (const kind of ['property', 'attribute'] as const) {
        for (const { name, constraints } of kind === 'property' ? part.properties : part.attributes) {
          for (const clause of constraints) yield { kind, slot: { name: name.text, capability }, clause };
        }
      }
    }
  }
}

function withText(column: Column, { operator, operand }: Clause): Instance[] | undefined {
  if (operator !== 'equal' && operator !== 'valid_values') return undefined;
  const wanted = operator === 'equal' ? [operand] : children(operand);
  const texts = wanted.flatMap((value) => (isScalar(value) && value.kind === column.schema.type ? value.text : []));
  if (texts.length < wanted.length) return undefined;
  const positions = [...new Set(texts)].flatMap((text) => column.positionsByText.get(text) ?? []);
  return positions.sort((a, b) => a - b).map((position) => column.instances[position]!);
}

/** The bounds count as inclusive, so rounding can only add to the shortlist. A bound that is no number excludes nothing. */
function boundsOf({ operator, operand }: Clause): [number, number] | undefined {
  const [first = NaN, second = NaN] = (operator === 'in_range' ? children(operand) : [operand]).map((value) =>
    isScalar(value) ? Number(value.text) : NaN,
  );
  if (operator === 'in_range') return [first, second];
  if (operator.startsWith('greater')) return [first, Infinity];
  return operator.startsWith('less') ? [-Infinity, first] : undefined;
}

function* between({ instances, numbers }: Column, lower: number, upper: number): Iterable<Instance> {
  for (let position = 0; position < numbers.length; position++) {
    if (!(numbers[position]! < lower || numbers[position]! > upper)) yield instances[position]!;
  }
}
