import { Command, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { addCsarCommands } from './commands/csar.js';
import { addGraphCommand } from './commands/graph.js';
import { addInspectCommands } from './commands/inspect.js';
import { addLifecycleCommands } from './commands/lifecycle.js';
import { addOperateCommands } from './commands/operate.js';
import { addPlanCommands } from './commands/plan.js';
import { addSetupCommands } from './commands/setup.js';
import { addStateCommands } from './commands/state.js';
import { addValidateCommand } from './commands/validate.js';
import type { Shell } from './completion.js';
import { UsageError } from './flags.js';
import type { Invocation } from './invocation.js';

/** Declaring commands takes time, so none is declared after the one that is `called`. */
export function createProgram(invocation: Invocation, called?: string): Command {
  const program = new Command('opera')
    .description('Deploys TOSCA templates with Ansible, and updates them without losing anything.')
    .version(manifest.version, '-v, --version', 'show the version')
    .addHelpText('after', '\nExample:\n  opera deploy service.yaml && opera outputs')
    .enablePositionalOptions()
    .exitOverride()
    // `main` reports usage errors, in the log format that was asked for.
    .configureOutput({ outputError: () => undefined })
    .hook('preAction', (_, command) => invocation.begin(command));
  addCompletion(program, invocation);
  const groups = [
    addValidateCommand,
    addPlanCommands,
    addLifecycleCommands,
    addInspectCommands,
    addGraphCommand,
    addOperateCommands,
    addStateCommands,
    addCsarCommands,
    addSetupCommands,
  ];
  for (const addCommands of groups) {
    addCommands(program, invocation);
    if (program.commands.some((command) => command.name() === called)) break;
  }
  return program;
}

function addCompletion(program: Command, invocation: Invocation): void {
  const shells: Shell[] = ['bash', 'zsh', 'fish', 'tcsh'];
  program.addOption(new Option('-s, --shell-completion <shell>', 'write a completion script').choices(shells));
  // Only then does the program get an action, which would hide commander's report of an unknown command.
  program.on('option:shell-completion', (shell: Shell) =>
    program
      .hook('preSubcommand', () => {
        throw new UsageError('--shell-completion takes no command');
      })
      .action(async () => invocation.result((await import('./completion.js')).completionScript(program, shell))),
  );
}
