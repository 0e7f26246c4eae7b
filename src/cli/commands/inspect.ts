import { commands, render } from '../late.js';
import type { Command } from 'commander';
import { refusal } from '../../diagnostics/diagnostic.js';
import { suggest } from '../../diagnostics/suggest.js';
import { OUTPUT, STATE, UsageError, addCommand, formats, wholeNumber, type Flags } from '../flags.js';
import type { Invocation } from '../invocation.js';

export function addInspectCommands(program: Command, invocation: Invocation): void {
  addCommand(
    program,
    'outputs [name]',
    "show the topology's outputs, or one of them",
    'opera outputs url --raw',
    formats(['yaml', 'json']),
    OUTPUT,
    STATE,
  )
    .option('--raw', "write one output's value alone, for a script")
    .option('--show-sensitive', 'show secrets, as --format json and --raw do')
    .action(async (name: string | undefined, flags: Flags & { raw?: boolean; showSensitive?: boolean }) => {
      if (flags.raw && name === undefined) throw new UsageError('--raw needs the name of an output');
      const all = await commands.outputs({
        ...invocation.state(),
        showSensitive: flags.showSensitive || flags.raw || flags.format === 'json',
      });
      const chosen = all.filter((output) => name === undefined || output.name === name);
      if (name !== undefined && !chosen[0])
        throw refusal(
          'unknown-output',
          `There is no output '${name}'`,
          suggest(
            name,
            all.map((output) => output.name),
          ),
        );
      if (flags.raw && chosen[0]!.value === null) throw refusal('unset-output', `Output '${name}' has no value`);
      invocation.result(flags.raw ? await render.raw(chosen[0]!.exact) : await render.outputs(chosen, flags.format));
    });

  addCommand(
    program,
    'info [csar]',
    'show what is deployed, and its status',
    'opera info --format json',
    formats(['yaml', 'json']),
    OUTPUT,
    STATE,
  ).action(async (csar: string | undefined, flags: Flags) => {
    invocation.result(await render.data(await commands.info({ ...invocation.state(), csar }), flags.format));
  });

  addCommand(
    program,
    'history',
    'list the runs: when, what changed and how each ended',
    'opera history',
    formats(['text', 'json', 'yaml']),
    OUTPUT,
    STATE,
  ).action(async (flags: Flags) => {
    invocation.result(await render.history(await commands.history(invocation.state()), flags.format));
  });

  addCommand(
    program,
    'logs [instance]',
    'show what operations printed: those of the last run, or of one instance',
    'opera logs db_0',
    formats(['text', 'json', 'yaml']),
    OUTPUT,
    STATE,
  )
    .option('--run <number>', "a run from 'opera history'", wholeNumber)
    .action(async (instance: string | undefined, flags: Flags & { run?: number }) => {
      invocation.result(
        await render.logs(await commands.logs({ ...invocation.state(), instance, run: flags.run }), flags.format),
      );
    });
}
