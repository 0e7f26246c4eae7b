/** `digits` times ten to the power of `exponent`, without trailing zeros, so that equal numbers look alike. */
export interface Decimal {
  readonly digits: bigint;
  readonly exponent: number;
}

// The exponent's length is bounded because comparing two numbers may spell both out.
const DECIMAL = /^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d{1,4}))?$/;

export function parseDecimal(text: string): Decimal | undefined {
  const [, sign = '', whole = '', fraction = '', exponent = '0'] = DECIMAL.exec(text) ?? [];
  if (whole + fraction === '') return undefined;
  return normalized(sign + whole + fraction, Number(exponent) - fraction.length);
}

export function multiply(a: Decimal, b: Decimal): Decimal {
  return normalized(String(a.digits * b.digits), a.exponent + b.exponent);
}

export function add(a: Decimal, b: Decimal): Decimal {
  const common = Math.min(a.exponent, b.exponent);
  return normalized(String(scaled(a, common) + scaled(b, common)), common);
}

export function negate({ digits, exponent }: Decimal): Decimal {
  return { digits: -digits, exponent };
}

/** What is left of `a` after a whole number of `b`, with the sign of `a`. `b` is not zero. */
export function modulo(a: Decimal, b: Decimal): Decimal {
  const common = Math.min(a.exponent, b.exponent);
  return normalized(String(scaled(a, common) % scaled(b, common)), common);
}

/** Without its fraction. */
export function truncate({ digits, exponent }: Decimal): bigint {
  return exponent < 0 ? digits / 10n ** BigInt(-exponent) : digits * 10n ** BigInt(exponent);
}

export function toNumber({ digits, exponent }: Decimal): number {
  return Number(`${digits}e${exponent}`);
}

export function compareDecimals(a: Decimal, b: Decimal): number {
  const common = Math.min(a.exponent, b.exponent);
  return Math.sign(Number(scaled(a, common) - scaled(b, common)));
}

function scaled({ digits, exponent }: Decimal, common: number): bigint {
  return digits * 10n ** BigInt(exponent - common);
}

function normalized(digits: string, exponent: number): Decimal {
  if (!/[1-9]/.test(digits)) return { digits: 0n, exponent: 0 };
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return { digits: BigInt(digits.slice(0, end)), exponent: exponent + digits.length - end };
}
