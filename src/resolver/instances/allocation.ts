import { callFunction } from '../../functions/table.js';
import type { TargetDemand } from '../../syntax/definitions.js';
import { hasForm } from '../../values/form.js';
import { compareValues } from '../../values/meaning.js';
import { hasUnits } from '../../values/scalar-unit.js';
import type { Schema } from '../../values/schema.js';
import { integer, type Value } from '../../values/value.js';
import type { Context, Instance, RequirementUse } from '../context.js';
import { slotName } from '../expressions/slots.js';
import { isA } from '../types/hierarchy.js';
import type { Declarations } from '../types/schemas.js';
import { DeclaredValues } from './declared.js';

/** An amount that each relationship takes from a property of its target's capability. */
export interface Allocation {
  readonly property: string;
  readonly amount: Value;
  readonly schema: Schema;
}

export function allocationOf(
  { source, use, firstIndex }: { readonly source: Instance; readonly use: RequirementUse; readonly firstIndex: number },
  { allocation }: TargetDemand,
  values: DeclaredValues,
  context: Context,
): Allocation[] {
  const offered = allocation.length > 0 ? propertiesOffered(use, context) : [];
  return allocation.flatMap(({ key, value }) => {
    const declared = offered.map((each) => each.get(key.text)).find(Boolean)?.schema;
    const refuse = (message: string, hint?: string): [] => (
      context.report.error(key, 'bad-allocation', message, hint),
      []
    );
    if (!declared) {
      const hint = context.report.suggest(
        key.text,
        offered.flatMap((each) => [...each.keys()]),
      );
      return use.open
        ? []
        : refuse(`The capability that '${use.name}' asks for has no property '${key.text}' to allocate.`, hint);
    }
    if (!hasUnits(declared) && declared.type !== 'integer' && declared.type !== 'float')
      return refuse(`'${key.text}' is no number or scalar, so it cannot be allocated.`);
    // The property's clauses are about the whole, and need not hold for a part.
    const schema = { type: declared.type, ...(declared.units && { units: declared.units }) };
    const amount = values.value(value, schema, `the allocation of '${key.text}'`, source, firstIndex);
    if (!amount || !hasForm(amount, schema)) return [];
    return compareValues(amount, integer(0), schema) < 0
      ? refuse(`The allocation of '${key.text}' is negative.`)
      : { property: key.text, amount, schema };
  });
}

/** The properties of the capability that a requirement asks for, and of those that may stand for it. */
function propertiesOffered(
  { capability, named, types: nodeTypes }: RequirementUse,
  { types }: Context,
): Declarations[] {
  const type = capability && types.hierarchy.find('capability', capability);
  const owners = named || nodeTypes.length > 0 ? [named?.type ?? [], nodeTypes].flat() : types.hierarchy.ofKind('node');
  const meant = owners
    .flatMap((each) => [...types.shapeOf(each).capabilities.values()])
    .filter((each) => !capability || each.name === capability.text || (type && isA(each.type, type)));
  return [...meant, types.shapeOf(type)].map(({ properties }) => properties);
}

/** The first property of which too little is left. */
export function shortOf(
  allocation: readonly Allocation[],
  target: Instance,
  capability: string,
  values: DeclaredValues,
): string | undefined {
  return allocation.find((each) => {
    const whole = values.slot(target, 'property', { name: each.property, capability });
    return (
      whole?.kind !== 'unknown' &&
      !(whole && compareValues(withTaken(each, target, capability), whole, each.schema) <= 0)
    );
  })?.property;
}

export function allocate(allocation: readonly Allocation[], target: Instance, capability: string): void {
  for (const each of allocation) {
    const sum = withTaken(each, target, capability);
    (target.allocated ??= new Map()).set(slotName({ name: each.property, capability }), sum);
  }
}

function withTaken({ property, amount, schema }: Allocation, target: Instance, capability: string): Value {
  const taken = target.allocated?.get(slotName({ name: property, capability }));
  return taken ? callFunction('sum', [taken, amount], schema)! : amount;
}
