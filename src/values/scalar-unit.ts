import { multiply, parseDecimal, type Decimal } from './decimal.js';
import type { Schema, SchemaType } from './schema.js';
import { entry, type Scalar } from './value.js';

export type ScalarUnitType = Extract<SchemaType, `scalar-unit.${string}`>;

const PREFIXES = { '': 1, K: 1e3, Ki: 2 ** 10, M: 1e6, Mi: 2 ** 20, G: 1e9, Gi: 2 ** 30, T: 1e12, Ti: 2 ** 40 };

function prefixed(unit: string, factor = 1): Record<string, number> {
  return Object.fromEntries(Object.entries(PREFIXES).map(([prefix, size]) => [prefix + unit, size * factor]));
}

const UNITS: Record<ScalarUnitType, Record<string, number>> = {
  'scalar-unit.size': prefixed('B'),
  'scalar-unit.time': { d: 86_400, h: 3_600, m: 60, s: 1, ms: 1e-3, us: 1e-6, ns: 1e-9 },
  'scalar-unit.frequency': { Hz: 1, kHz: 1e3, MHz: 1e6, GHz: 1e9 },
  'scalar-unit.bitrate': { ...prefixed('bps'), ...prefixed('Bps', 8) },
};

function isScalarUnitType(type: string): type is ScalarUnitType {
  return Object.hasOwn(UNITS, type);
}

/** Whether values of this type are a number and a unit: one of TOSCA 1.x's four, or an author's own. */
export function hasUnits({ type }: Schema): boolean {
  return type === 'scalar' || isScalarUnitType(type);
}

export function unitsOf({ type, units }: Schema): string[] {
  return isScalarUnitType(type) ? Object.keys(UNITS[type]) : (units?.factors.map(([unit]) => unit) ?? []);
}

/** The unit in which amounts are counted. */
export function canonicalUnitOf({ type, units }: Schema): string {
  return isScalarUnitType(type)
    ? Object.keys(UNITS[type]).find((unit) => UNITS[type][unit] === 1)!
    : (units?.canonical ?? '');
}

/** The exact amount, in the canonical unit. An author's units mind case. */
export function parseAmount(text: string, { type, units }: Schema): Decimal | undefined {
  if (isScalarUnitType(type)) return parseScalarUnit(text, type);
  const parts = splitAmount(text);
  const [amount, factor] = [parts?.number.text, parts && units && entry(units.factors, parts.unit)].map((each) =>
    parseDecimal(each ?? ''),
  );
  return amount && factor && multiply(amount, factor);
}

export function splitAmount(text: string): { readonly number: Scalar; readonly unit: string } | undefined {
  const [, number, unit = ''] = /^([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)\s*(.*)$/s.exec(text.trim()) ?? [];
  if (number === undefined) return undefined;
  return { number: { kind: /^[-+]?\d+$/.test(number) ? 'integer' : 'float', text: number }, unit };
}

/** The exact amount in bytes, seconds, hertz or bits per second. */
export function parseScalarUnit(text: string, type: ScalarUnitType): Decimal | undefined {
  const [, number = '', unit = ''] = /^([-+\d.]+(?:[eE][-+]?\d+)?)\s*([A-Za-z]+)$/.exec(text.trim()) ?? [];
  const amount = parseDecimal(number);
  const wanted = spelling(unit);
  const factor = Object.entries(UNITS[type]).find(([name]) => spelling(name) === wanted)?.[1];
  return amount && factor ? multiply(amount, parseDecimal(String(factor))!) : undefined;
}

/** Case matters only where it tells bits from bytes. */
function spelling(unit: string): string {
  return /B[pP][sS]$/.test(unit) ? `${unit.toLowerCase()} (bytes)` : unit.toLowerCase();
}
