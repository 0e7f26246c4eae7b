import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { TestPostgres, skipPostgres } from '../support/postgres.js';
import { scratchProject, until, type Project } from '../support/project.js';

interface Job {
  readonly steps?: { run?: string }[];
  readonly script?: string[];
}

/** A pipeline's plain variables, and the arguments of each `opera` command in its two jobs. */
function pipeline(file: string): { variables: Record<string, string>; plan: string[]; update: string[] } {
  const document = parse(readFileSync(new URL(`../../examples/ci/${file}`, import.meta.url), 'utf8'));
  const jobs: Record<'plan' | 'update', Job> = document.jobs ?? document;
  const commands = ({ steps = [], script = steps.map(({ run }) => run ?? '') }: Job): string[] =>
    script.flatMap((line) => /^(?:exec )?opera (.*)/.exec(line)?.[1] ?? []);
  const variables = Object.entries<string>(document.env ?? document.variables).filter(([, text]) => text[0] !== '$');
  return { variables: Object.fromEntries(variables), plan: commands(jobs.plan), update: commands(jobs.update) };
}

describe.skipIf(skipPostgres)('the example pipelines', () => {
  let postgres: TestPostgres;
  beforeAll(async () => void (postgres = await TestPostgres.start()));
  afterAll(() => postgres?.destroy());

  it.each(['github-actions.yml', 'gitlab-ci.yml'])('%s plans, updates, and resumes after a cancel', async (file) => {
    const { variables, plan, update } = pipeline(file);
    const secrets = { OPERA_STATE_URL: await postgres.newDatabase(), OPERA_PASSPHRASE: 'open sesame' };
    const freshRunner = (): Project => {
      const project = scratchProject();
      Object.assign(project.env, variables, secrets);
      project.nodes('db: { type: Recorded }', 'web: { type: Recorded, requirements: [dependency: db] }');
      return project;
    };
    const job = async (commands: string[]): Promise<Project> => {
      const project = freshRunner();
      for (const command of commands) await project.ok(command);
      expect(project.exists('.opera')).toBe(false);
      return project;
    };

    expect((await job(plan)).read('plan.md')).toMatch(/^### Plan: 2 to create[^]*```diff\n\+ +db_0/);

    const cancelled = freshRunner();
    const held = cancelled.holdAt('create:db_0');
    const running = cancelled.start(update[0]!);
    await held.reached();
    running.child.kill('SIGTERM');
    await until(() => running.printed().includes('Interrupted'));
    held.release();
    expect((await running.result).status).toBe(1);
    expect(cancelled.journal()).toEqual(['create:db_0']);

    expect((await job(update)).journal()).toEqual(['create:web_0']);
    expect((await job(plan)).read('plan.md')).toMatch(/^### No changes/);
  });
});
