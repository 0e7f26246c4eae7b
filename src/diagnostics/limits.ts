const MiB = 1024 * 1024;

/** Bounds on input, set well above real use. docs/limits.md lists them. */
export const LIMITS = {
  yamlFileBytes: 64 * MiB,
  csarMetaBytes: 1 * MiB,
  /** Of a text that functions build. */
  textCharacters: 8 * MiB,
  artifactBytes: 256 * MiB,
  nestingDepth: 100,
  /** Lines, items and keys in all the files of a template. */
  writtenValues: 5_000_000,
  /** The budget for expansion: what every template has, and what each written value and each instance add. */
  expandedValues: 1_000_000,
  expansionOfWritten: 10,
  expansionOfInstance: 400,
  imports: 2_000,
  instances: 100_000,
  relationships: 500_000,
  csarEntries: 20_000,
  csarUnpackedBytes: 1024 * MiB,
  downloadBytes: 160 * MiB,
  downloadSeconds: 120,
  operationOutputBytes: 32 * MiB,
  /** Of a failure as it is shown and stored. The operation's log has more. */
  messageCharacters: 8_000,
  patternMilliseconds: 250,
  allPatternsMilliseconds: 750,
} as const;
