import { error, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { OperationRunner } from '../executor/runner.js';
import { findProgram, type Environment } from './process/environment.js';
import { INTERPRETERS } from './scripts/script.js';

type Needs = Parameters<OperationRunner['require']>[0];

const PROGRAMS = {
  'ansible-playbook': [
    'playbooks',
    "Install ansible-core 2.14 or newer, for example with 'pipx install ansible-core'.",
  ],
  ssh: ['operations on other hosts', 'Install the OpenSSH client.'],
  tar: ['scripts on other hosts', 'Install tar.'],
  bash: ['Bash scripts', 'Install Bash.'],
  python3: ['Python scripts', 'Install Python 3.'],
} as const;

/** An error for each program that such work needs on this machine and PATH lacks. */
export function missingPrograms(needs: Needs, env: Environment): Diagnostic[] {
  const names = needs.flatMap(({ language, remote }): (keyof typeof PROGRAMS)[] => {
    if (language === 'ansible') return remote ? ['ansible-playbook', 'ssh'] : ['ansible-playbook'];
    return remote ? ['ssh', 'tar'] : [INTERPRETERS[language]];
  });
  return [...new Set(names)]
    .filter((name) => findProgram(name, env) === undefined)
    .map((name) => {
      const [purpose, hint] = PROGRAMS[name];
      return error('missing-program', `${name} is needed to run ${purpose}, but it is not on PATH.`, hint);
    });
}
