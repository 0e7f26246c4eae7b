import type { Changes, LockHolder } from '../../src/storage/store.js';

export type Texts = Record<string, string | null>;

export const HOLDER: LockHolder = {
  command: 'deploy',
  user: 'ada',
  machine: 'ci-7',
  pid: 4242,
  since: '2025-01-02T03:04:05Z',
};

export function changes(texts: Texts): Changes {
  return new Map(Object.entries(texts));
}

/** Runs, each a list of commits. The first is blanked at its end; the second is wasteful enough to be compacted. */
export const RUNS: readonly (readonly Texts[])[] = [
  [
    {
      root_file: 'service.yaml',
      inputs: '{"password": "superseded"}',
      'instances/a_0': '{"n": "superseded"}',
      run: '1',
    },
    { inputs: '{}', 'instances/a_0': '{"n": 2}', 'instances/b/c_0': '{"n": "superseded"}', run: '2' },
  ],
  [
    { 'instances/a_0': '{"n": 3}', large: 'superseded'.repeat(30_000) },
    { 'instances/b/c_0': null, large: null, run: '4' },
  ],
];

export const COMMITS = RUNS.flat();

export function stateAfter(commits: readonly Texts[]): Texts {
  return Object.fromEntries(Object.entries(Object.assign({}, ...commits) as Texts).filter(([, text]) => text !== null));
}

/** A commit that any reader can check to be whole: every document holds the same count. */
export function counted(count: number): Texts {
  const text = JSON.stringify({ count, padding: 'x'.repeat(4000) });
  return {
    count: String(count),
    'instances/a_0': text,
    'instances/b_0': text,
    'instances/odd_0': count % 2 ? text : null,
  };
}
