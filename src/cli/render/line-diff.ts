export interface Edit {
  readonly sign: '+' | '-' | ' ';
  readonly text: string;
}

const CONTEXT = 2;
/** Beyond this many comparisons, the middle is shown as removed and added whole. */
const MOST_CELLS = 4_000_000;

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

function align(before: readonly string[], after: readonly string[]): Edit[] {
  if (before.length * after.length > MOST_CELLS) return [...signed('-', before), ...signed('+', after)];
  // common[b][a] is the length of the longest common subsequence of the lines from b and from a onwards.
  const common = Array.from({ length: before.length + 1 }, () => new Uint32Array(after.length + 1));
  for (let b = before.length - 1; b >= 0; b--)
    for (let a = after.length - 1; a >= 0; a--)
      common[b]![a] =
        before[b] === after[a] ? common[b + 1]![a + 1]! + 1 : Math.max(common[b + 1]![a]!, common[b]![a + 1]!);

  const edits: Edit[] = [];
  let [b, a] = [0, 0];
  while (b < before.length && a < after.length) {
    if (before[b] === after[a]) edits.push({ sign: ' ', text: (a++, before[b++]!) });
    else if (common[b + 1]![a]! >= common[b]![a + 1]!) edits.push({ sign: '-', text: before[b++]! });
    else edits.push({ sign: '+', text: after[a++]! });
  }
  return [...edits, ...signed('-', before.slice(b)), ...signed('+', after.slice(a))];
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
