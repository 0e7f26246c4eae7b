/** `major.minor[.fix[.qualifier[-build]]]`. Missing numbers are 0. */
export interface Version {
  readonly numbers: readonly [major: bigint, minor: bigint, fix: bigint];
  readonly qualifier: string;
  readonly build: bigint;
}

const VERSION = /^(\d+)(?:\.(\d+)(?:\.(\d+)(?:\.(\w+)(?:-(\d+))?)?)?)?$/;

export function parseVersion(text: string): Version | undefined {
  const [, major, minor = '0', fix = '0', qualifier = '', build = '0'] = VERSION.exec(text) ?? [];
  if (major === undefined) return undefined;
  return { numbers: [BigInt(major), BigInt(minor), BigInt(fix)], qualifier, build: BigInt(build) };
}

/** A qualified version is older than the plain one. Different qualifiers are branches with no order: `NaN`. */
export function compareVersions(a: Version, b: Version): number {
  const difference = a.numbers.map((number, index) => number - b.numbers[index]!).find((gap) => gap !== 0n);
  if (difference !== undefined) return Math.sign(Number(difference));
  if (a.qualifier === b.qualifier) return Math.sign(Number(a.build - b.build));
  if (a.qualifier === '') return 1;
  return b.qualifier === '' ? -1 : NaN;
}
