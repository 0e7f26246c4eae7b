const MiB = 1024 * 1024;

/** Bounds on input, set well above real use. docs/limits.md lists them. */
export const LIMITS = {
  yamlFileBytes: 8 * MiB,
  artifactBytes: 256 * MiB,
  nestingDepth: 100,
  /** Values in one file with its aliases expanded, in all its copies, or in one result of functions. */
  expandedValues: 1_000_000,
  imports: 2_000,
  instances: 100_000,
  relationships: 500_000,
  csarEntries: 20_000,
  csarUnpackedBytes: 1024 * MiB,
  downloadBytes: 160 * MiB,
  downloadSeconds: 120,
  operationOutputBytes: 32 * MiB,
  patternMilliseconds: 250,
  allPatternsMilliseconds: 750,
} as const;
