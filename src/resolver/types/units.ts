import type { Assignment, Name, UnitsDefinition } from '../../syntax/definitions.js';
import { coreValue, type Span, type TreeNode } from '../../syntax/tree.js';
import { multiply, parseDecimal, type Decimal } from '../../values/decimal.js';
import type { Schema, Units } from '../../values/schema.js';
import { Reporter } from '../report.js';
import type { Type } from './hierarchy.js';
import { FLOAT } from './primitives.js';

/** The units of a type that derives from `scalar`, with those that it inherits. Unset if they are at fault, which it reports. */
export function readUnits(type: Type, named: (name: Name) => Schema, report: Reporter): Units | undefined {
  const lineage: UnitsDefinition[] = [];
  for (let each: Type | undefined = type; each; each = each.parent)
    if (each.definition.units) lineage.unshift(each.definition.units);
  const refuse = (span: Span, message: string): undefined => void report.error(span, 'bad-data-type', message);
  const { name } = type.definition;

  const [dataType, changed] = [lineage[0]?.dataType, lineage.slice(1).findLast((each) => each.dataType)?.dataType];
  const schema = dataType ? named(dataType) : FLOAT;
  if (schema.type === 'any') return undefined;
  if (schema.type !== 'integer' && schema.type !== 'float')
    return refuse(dataType!, "A scalar's data_type must be integer or float, or derive from one.");
  if (changed && named(changed) !== schema)
    return refuse(changed, `'${name.text}' cannot change the data_type that it inherits.`);

  const [units, prefixes] = (['units', 'prefixes'] as const).map((key) => lineage.flatMap((each) => each[key])) as [
    Assignment[],
    Assignment[],
  ];
  if (units.length === 0) return refuse(name, `The scalar type '${name.text}' needs 'units'.`);
  if (units.length * prefixes.length > MOST_UNITS)
    return refuse(name, `'${name.text}' has more than the limit of ${MOST_UNITS} units.`);
  const faulty = [...units, ...prefixes].filter(({ value }) => !multiplierOf(value));
  for (const { key, value } of faulty) refuse(value, `The multiplier of '${key.text}' must be a number above 0.`);
  if (faulty.length > 0) return undefined;

  const factors = new Map<string, string>();
  for (const unit of units) {
    for (const prefix of prefixes.length > 0 ? prefixes : [undefined]) {
      const { digits, exponent } = [unit, prefix ?? []]
        .flat()
        .map(({ value }) => multiplierOf(value)!)
        .reduce(multiply);
      factors.set((prefix?.key.text ?? '') + unit.key.text, `${digits}e${exponent}`);
    }
  }
  const ones = [...factors].flatMap(([unit, factor]) => (Number(factor) === 1 ? [unit] : []));
  const canonical = lineage.findLast(({ canonicalUnit }) => canonicalUnit)?.canonicalUnit;
  if (canonical && !ones.includes(canonical.text))
    return refuse(canonical, `The canonical_unit must be a unit of '${name.text}' whose multiplier is 1.`);
  if (ones.length === 0)
    return refuse(
      name,
      `The scalar type '${name.text}' needs a unit whose multiplier is 1, with its prefix if it has any.`,
    );
  if (!canonical && ones.length > 1)
    return refuse(name, `'${name.text}' needs a canonical_unit, as ${ones.join(' and ')} each have the multiplier 1.`);
  return { factors: [...factors], canonical: canonical?.text ?? ones[0]!, schema };
}

const MOST_UNITS = 10_000;

function multiplierOf(node: TreeNode): Decimal | undefined {
  const value = node.kind === 'scalar' ? coreValue(node) : undefined;
  const amount = value?.kind === 'integer' || value?.kind === 'float' ? parseDecimal(value.text) : undefined;
  return amount && amount.digits > 0n ? amount : undefined;
}
