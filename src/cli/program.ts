import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { addCsarCommands } from './commands/csar.js';
import { addInspectCommands } from './commands/inspect.js';
import { addLifecycleCommands } from './commands/lifecycle.js';
import { addOperateCommands } from './commands/operate.js';
import { addPlanCommands } from './commands/plan.js';
import { addStateCommands } from './commands/state.js';
import { addValidateCommand } from './commands/validate.js';
import type { Flags } from './flags.js';
import type { Invocation } from './invocation.js';

export function createProgram(invocation: Invocation): Command {
  const program = new Command('opera')
    .description('Deploys TOSCA templates with Ansible, and updates them without losing anything.')
    .version(manifest.version, '-v, --version', 'show the version')
    .addHelpText('after', '\nExample:\n  opera deploy service.yaml && opera outputs')
    .enablePositionalOptions()
    .exitOverride()
    .hook('preAction', (_, command) => invocation.begin(command.opts<Flags>()));
  const groups = [
    addValidateCommand,
    addPlanCommands,
    addLifecycleCommands,
    addInspectCommands,
    addOperateCommands,
    addStateCommands,
    addCsarCommands,
  ];
  for (const addCommands of groups) addCommands(program, invocation);
  return program;
}
