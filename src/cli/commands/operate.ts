import type { Command } from 'commander';
import {
  EPHEMERAL,
  FORCE,
  INPUTS,
  RUN,
  STATE,
  UsageError,
  addCommand,
  inputOptions,
  readArgumentFile,
  type Flags,
} from '../flags.js';
import type { Invocation } from '../invocation.js';
import { commands } from '../late.js';

export function addOperateCommands(program: Command, invocation: Invocation): void {
  addCommand(
    program,
    'run',
    'run a workflow, or one operation of a node',
    'opera run db Backup.snapshot --input keep=7',
    INPUTS,
    STATE,
    RUN,
  )
    .argument('<name>', 'a workflow, or a node or instance')
    .argument('[operation]', "the node's Interface.operation")
    .option('--current', 'use the playbooks and other files on disk, instead of the stored ones')
    .action(async (name: string, operation: string | undefined, flags: Flags & { current?: boolean }) => {
      const options = { ...inputOptions(flags), ...invocation.writing(), current: flags.current };
      await (operation === undefined
        ? commands.runWorkflow({ ...options, workflow: name })
        : commands.runOperation({ ...options, node: name, operation }));
    });

  addCommand(
    program,
    'notify',
    "fire a policy's trigger",
    'opera notify --trigger scale_up -n alert.json',
    EPHEMERAL,
    STATE,
    RUN,
    FORCE,
  )
    .option('-t, --trigger <name>', "the trigger's name or event")
    .option('-e, --event <name>', 'the same as --trigger')
    .option('-n, --notification <file>', "a file whose text the operations get as the input 'notification'")
    .action(async (flags: Flags & { trigger?: string; event?: string; notification?: string }) => {
      const trigger = flags.trigger ?? flags.event;
      if (trigger === undefined) throw new UsageError('the following arguments are required: --trigger/-t/--event/-e');
      const notification =
        flags.notification === undefined ? undefined : Buffer.from(readArgumentFile(flags.notification)).toString();
      await commands.notify({ ...inputOptions(flags), ...invocation.writing(), trigger, notification });
    });
}
