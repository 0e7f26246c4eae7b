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

export function compareDecimals(a: Decimal, b: Decimal): number {
  const common = Math.min(a.exponent, b.exponent);
  const scaled = ({ digits, exponent }: Decimal): bigint => digits * 10n ** BigInt(exponent - common);
  return Math.sign(Number(scaled(a) - scaled(b)));
}

function normalized(digits: string, exponent: number): Decimal {
  if (!/[1-9]/.test(digits)) return { digits: 0n, exponent: 0 };
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return { digits: BigInt(digits.slice(0, end)), exponent: exponent + digits.length - end };
}
