import { cached } from '../../graph/cached.js';
import type { NodeFilter } from '../../model/definitions.js';
import type { Schema } from '../../values/schema.js';
import { children, isScalar } from '../../values/value.js';
import type { Instance, NodeEntity, SlotKind } from '../context.js';
import { readableDeclaration } from '../expressions/slots.js';
import type { DeclaredValues } from './declared.js';
import type { ConstraintReader } from './filters.js';

/** The instances of a pool by the text of one of their values. */
interface Column {
  readonly schema: Schema;
  readonly positions: ReadonlyMap<string, readonly number[]>;
  readonly instances: readonly Instance[];
}

/** Narrows a pool by a filter that asks for given values, so that many such filters do not each test all of it. */
export class ValueIndex {
  private readonly columns = new Map<readonly NodeEntity[], Map<string, Column | undefined>>();

  constructor(private readonly values: DeclaredValues) {}

  /** Every instance that may pass, in the pool's order. Unset if the filters do not narrow it. */
  shortlist(
    pool: readonly NodeEntity[],
    filters: readonly NodeFilter[],
    read: ConstraintReader,
  ): Instance[] | undefined {
    for (const filter of filters) {
      for (const kind of ['property', 'attribute'] as const) {
        for (const { name, constraints } of kind === 'property' ? filter.properties : filter.attributes) {
          const clause = constraints.find(({ operator }) => operator === 'equal' || operator === 'valid_values');
          const column = clause && this.columnOf(pool, kind, name.text);
          const operand = column && read(clause, column.schema)?.operand;
          if (!operand) continue;
          const wanted = clause.operator === 'equal' ? [operand] : children(operand);
          const texts = wanted.flatMap((value) =>
            isScalar(value) && value.kind === column.schema.type ? value.text : [],
          );
          if (texts.length < wanted.length) continue;
          const positions = [...new Set(texts)].flatMap((text) => column.positions.get(text) ?? []);
          return positions.sort((a, b) => a - b).map((position) => column.instances[position]!);
        }
      }
    }
    return undefined;
  }

  private columnOf(pool: readonly NodeEntity[], kind: SlotKind, name: string): Column | undefined {
    if (!this.columns.has(pool) && !pool.every(({ placed }) => placed)) return undefined;
    const ofPool = cached(this.columns, pool, () => new Map());
    return cached(ofPool, `${kind}\0${name}`, () => this.build(pool, kind, name));
  }

  /** Only strings and integers are equal exactly when their texts are. */
  private build(pool: readonly NodeEntity[], kind: SlotKind, name: string): Column | undefined {
    const instances = pool.flatMap((node) => node.instances);
    const positions = new Map<string, number[]>();
    let schema: Schema | undefined;
    for (const [position, instance] of instances.entries()) {
      const declared = readableDeclaration(instance.entity, kind, { name })?.schema;
      const value = declared && this.values.slot(instance, kind, { name });
      if (!value || value.kind === 'null') continue;
      schema ??= declared;
      if (value.kind !== 'string' && value.kind !== 'integer') return undefined;
      if (value.kind !== schema.type || declared.type !== schema.type) return undefined;
      cached(positions, value.text, () => []).push(position);
    }
    return schema && { schema, positions, instances };
  }
}
