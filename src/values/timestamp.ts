import { parseDecimal, type Decimal } from './decimal.js';

const DATE = /(\d{4})-(\d\d?)-(\d\d?)/.source;
const TIME = /(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?/.source;
const ZONE = /[ \t]*(?:[Zz]|([+-])(\d\d?)(?::?(\d\d))?)/.source;
const TIMESTAMP = new RegExp(`^${DATE}(?:${TIME}(?:${ZONE})?)?$`);

/** The exact seconds since 1970 of a YAML timestamp. Without a zone it is in UTC. */
export function parseTimestamp(text: string): Decimal | undefined {
  const match = TIMESTAMP.exec(text);
  if (!match) return undefined;
  const part = (group: number): number => Number(match[group] ?? 0);
  const [month, day, hour, minute, second] = [part(2) - 1, part(3), part(4), part(5), part(6)];
  const date = new Date(0);
  date.setUTCFullYear(part(1), month, day);
  if (date.getUTCMonth() !== month || hour > 23 || minute > 59 || second > 60) return undefined;
  const offset = (match[8] === '-' ? -1 : 1) * (part(9) * 60 + part(10));
  const seconds = date.getTime() / 1000 + hour * 3600 + (minute - offset) * 60 + second;
  const fraction = match[7] ?? '';
  return parseDecimal(`${BigInt(seconds) * 10n ** BigInt(fraction.length) + BigInt(fraction)}e-${fraction.length}`);
}
