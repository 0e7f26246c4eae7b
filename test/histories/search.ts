import fc from 'fast-check';
import { historyArbitrary, live, type Drawn } from './history.js';
import { Broken } from './world.js';

export interface Search {
  readonly runs: number;
  readonly seed: number;
  /** Looks only for a history that breaks this rule, and does not shrink it. */
  readonly rule?: string;
  /** Passes over the histories that could not break it. */
  readonly suits?: (drawn: Drawn) => boolean;
}

/** Lives through random histories. Gives the first that breaks a promise, as text whose last line says which. */
export async function findBrokenHistory({ runs, seed, rule, suits = () => true }: Search): Promise<string | undefined> {
  const property = fc.asyncProperty(historyArbitrary.filter(suits), (drawn) =>
    live(drawn).catch((thrown: Error) =>
      rule === undefined || thrown.message.startsWith(`${rule}:`) ? Promise.reject(thrown) : undefined,
    ),
  );
  const { counterexample, numRuns } = await fc.check(property, {
    numRuns: runs,
    seed,
    endOnFailure: rule !== undefined,
    unbiased: true,
  });
  if (!counterexample) return undefined;
  const [drawn] = counterexample;
  const isSet = (_: string, value: unknown) =>
    value === false || value === null || (Array.isArray(value) && value.length === 0) ? undefined : value;
  const lines = [
    `History ${numRuns} of seed ${seed}${drawn.model.hasWorkflow ? ', with a deploy workflow' : ''}:`,
    ...drawn.model.nodes.map((node) => JSON.stringify(node, isSet)),
  ];
  await live(drawn, (line) => lines.push(line)).catch((thrown: Error) =>
    lines.push(thrown instanceof Broken ? thrown.message : thrown.stack!),
  );
  return lines.join('\n');
}
