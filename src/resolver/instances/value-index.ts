import type { Clause } from '../../model/clauses.js';
import { cached } from '../../support/cached.js';
import { groupBy } from '../../support/group-by.js';
import type { Schema } from '../../values/schema.js';
import { children, isScalar } from '../../values/value.js';
import type { Instance, NodeEntity } from '../context.js';
import type { Criterion } from './criteria.js';

/** One string or integer value of each instance of a pool that has it. */
interface Column {
  readonly schema: Schema;
  readonly instances: readonly Instance[];
  readonly numbers: readonly number[];
  readonly byText: ReadonlyMap<string, readonly Instance[]>;
  readonly positions: ReadonlyMap<Instance, number>;
}

interface Table {
  readonly instances: readonly Instance[];
  readonly samples: readonly Instance[];
  readonly columns: Map<string, Column | undefined>;
}

/** Narrows a pool by one criterion of a filter, so that many filters do not each test all of it in full. */
export class ValueIndex {
  private readonly tables = new Map<readonly NodeEntity[], Table>();

  /** Every instance that may pass, in the pool's order. The same list is the same array each time. */
  shortlist(pool: readonly NodeEntity[], criteria: readonly Criterion[]): Iterable<Instance> {
    let fewest: { column: Column; groups: (readonly Instance[])[]; count: number } | undefined;
    let inBounds: Iterable<Instance> | undefined;
    for (const criterion of criteria) {
      const column = this.columnOf(pool, criterion);
      const clause = column && criterion.clauseFor(column.schema, column.instances[0]!);
      if (!clause) continue;
      const groups = withText(column, clause);
      const count = groups?.reduce((sum, { length }) => sum + length, 0) ?? Infinity;
      if (groups && count < (fewest?.count ?? Infinity)) fewest = { column, groups, count };
      const bounds = column.schema.type === 'integer' && boundsOf(clause);
      if (bounds) inBounds ??= between(column, ...bounds);
    }
    return fewest ? merged(fewest.column, fewest.groups) : (inBounds ?? this.allOf(pool));
  }

  /** One instance of each type. A test of these shows the faults of a filter that an empty shortlist would hide. */
  samplesOf(pool: readonly NodeEntity[]): readonly Instance[] {
    return this.tableOf(pool)?.samples ?? [];
  }

  private allOf(pool: readonly NodeEntity[]): Iterable<Instance> {
    return this.tableOf(pool)?.instances ?? instancesOf(pool);
  }

  private columnOf(pool: readonly NodeEntity[], criterion: Criterion): Column | undefined {
    const table = this.tableOf(pool);
    return table && cached(table.columns, criterion.key, () => build(table.instances, criterion));
  }

  /** Unset while the pool may still gain instances. */
  private tableOf(pool: readonly NodeEntity[]): Table | undefined {
    if (!this.tables.has(pool) && !pool.every(({ placed }) => placed)) return undefined;
    return cached(this.tables, pool, () => {
      const instances = [...instancesOf(pool)];
      const samples = [...groupBy(instances, ({ entity }) => entity.type).values()].map(([first]) => first!);
      return { instances, samples, columns: new Map() };
    });
  }
}

/** Only strings and integers are equal exactly when their texts are. */
function build(pool: readonly Instance[], criterion: Criterion): Column | undefined {
  const instances: Instance[] = [];
  const numbers: number[] = [];
  const byText = new Map<string, Instance[]>();
  let schema: Schema | undefined;
  for (const instance of pool) {
    const { value, schema: declared } = criterion.valueOf(instance) ?? {};
    if (!value || !declared || value.kind === 'null') continue;
    schema ??= declared;
    if (value.kind !== 'string' && value.kind !== 'integer') return undefined;
    if (value.kind !== schema.type || declared.type !== schema.type) return undefined;
    cached(byText, value.text, () => []).push(instance);
    instances.push(instance);
    numbers.push(Number(value.text));
  }
  const positions = new Map(instances.map((instance, position) => [instance, position]));
  return schema && { schema, instances, numbers, byText, positions };
}

/** The instances with each text that the clause allows. */
function withText(column: Column, { operator, operand }: Clause): (readonly Instance[])[] | undefined {
  if (operator !== 'equal' && operator !== 'valid_values') return undefined;
  const wanted = operator === 'equal' ? [operand] : children(operand);
  const texts = wanted.flatMap((value) => (isScalar(value) && value.kind === column.schema.type ? value.text : []));
  if (texts.length < wanted.length) return undefined;
  return [...new Set(texts)].map((text) => column.byText.get(text) ?? []);
}

function merged({ positions }: Column, groups: readonly (readonly Instance[])[]): readonly Instance[] {
  return groups.length === 1 ? groups[0]! : groups.flat().sort((a, b) => positions.get(a)! - positions.get(b)!);
}

function* instancesOf(nodes: readonly NodeEntity[]): Iterable<Instance> {
  for (const node of nodes) yield* node.instances;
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
