import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import type { ExecutionContext } from '../../executor/context.js';
import type { Operation } from '../../model/topology.js';
import type { OperationStep, Schedule } from '../../planner/tasks/task.js';
import { isBegun, type Records } from '../../records/record.js';
import { runChecks } from '../check-syntax.js';

const HINT =
  'This was a syntax check, and nothing has run. If another operation installs what it lacks, run that one first with --target.';

/** How Ansible names a typo. Any other failure of the check may be for want of a value that only the run will have. */
const TYPOS = [
  /couldn't resolve module\/action|no module\/action detected|conflicting action statements/,
  /is not a valid attribute for|A malformed block|field 'hosts' is required|role '[^{']*' was not found/,
  /must be a list of plays|must contain at least one play|Empty playbook/,
];

const filesOf = ({ primary, dependencies, project }: Operation): string =>
  [primary, ...dependencies, ...(project?.uses ?? [])].map(({ digest }) => digest).join();

/** Where the calls tear a node down, has Ansible check the playbooks that no instance has been brought up with. */
export async function checkEditedPlaybooks(
  calls: readonly OperationStep[],
  schedule: Schedule,
  deployed: Records,
  context: Pick<ExecutionContext, 'runner' | 'readContent' | 'secrets'>,
): Promise<Diagnostic[]> {
  if (!calls.some(({ mode, spec }) => mode === 'teardown' && spec.kind === 'node')) return [];
  const proven = [...deployed.values()].filter((record) => isBegun(record) && !record.failed);
  const known = new Set(proven.flatMap(({ spec }) => spec.operations.map(filesOf)));
  const problems: Diagnostic[] = [];
  for (const call of calls) {
    const { operation, mode } = call;
    if (mode !== 'apply' || operation?.language !== 'ansible' || known.has(filesOf(operation))) continue;
    known.add(filesOf(operation));
    const tasks = [{ after: [], steps: [{ ...call, mode: 'check', intent: [], done: [] } as const] }];
    problems.push(...(await runChecks({ ...schedule, tasks }, { ...context, emit: () => undefined })));
  }
  return problems
    .filter(({ message }) => TYPOS.some((typo) => typo.test(message)))
    .map((problem) => ({ ...problem, hint: [problem.hint, HINT].filter(Boolean).join(' ') }));
}
