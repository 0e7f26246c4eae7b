import { diffArrays } from 'diff';

export interface Edit {
  readonly sign: '+' | '-' | ' ';
  readonly text: string;
}

const CONTEXT = 2;
/** Beyond this many removals and additions, the middle is shown as removed and added whole. */
const MOST_EDITS = 2_000;

/** The fewest removals and additions that turn one list of lines into the other. */
export function diffLines(before: readonly string[], after: readonly string[]): Edit[] {
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before[head] === after[head]) head++;
  while (head + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return [
    ...signed(' ', before.slice(0, head)),
    ...align(before.slice(head, before.length - tail), after.slice(head, after.length - tail)),
    ...signed(' ', before.slice(before.length - tail)),
  ];
}

export const signed = (sign: Edit['sign'], lines: readonly string[]): Edit[] => lines.map((text) => ({ sign, text }));

function align(before: string[], after: string[]): Edit[] {
  const runs = diffArrays(before, after, { maxEditLength: MOST_EDITS });
  if (!runs) return [...signed('-', before), ...signed('+', after)];
  return runs.flatMap(({ added, removed, value }) => signed(added ? '+' : removed ? '-' : ' ', value));
}

/** Puts a count in the place of each run of lines that is far from any change. */
export function folded(edits: readonly Edit[]): (Edit | number)[] {
  const result: (Edit | number)[] = [];
  for (const [index, edit] of edits.entries()) {
    const last = result.at(-1);
    if (edits.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).some(({ sign }) => sign !== ' '))
      result.push(edit);
    else if (typeof last === 'number') result[result.length - 1] = last + 1;
    else result.push(1);
  }
  return result;
}
