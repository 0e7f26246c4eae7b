import { Option, type Command } from 'commander';
import type { InitOptions } from '../../commands/init.js';
import { hasErrors } from '../../diagnostics/diagnostic.js';
import { OUTPUT, STATE, addCommand, formats, type Flags } from '../flags.js';
import type { Invocation } from '../invocation.js';
import { commands, render, standalone } from '../late.js';

export function addSetupCommands(program: Command, invocation: Invocation): void {
  addCommand(program, 'init [folder]', 'write a small working project', 'opera init hello')
    .addOption(new Option('--tosca <version>', 'the version of TOSCA to write (default: 1.3)').choices(['1.3', '2.0']))
    .action(async (folder: string | undefined, { tosca }: Pick<InitOptions, 'tosca'>) => {
      const { quote } = await import('shlex');
      const { files, from } = await standalone.init({ ...invocation.common(), folder, tosca });
      const steps = [
        ...(folder === undefined ? [] : [`cd ${quote(folder)}`]),
        ...(from === 'ansible-project'
          ? ['opera plan service.yaml --input address=HOST', 'opera deploy service.yaml --input address=HOST']
          : [
              'opera deploy service.yaml',
              'opera plan --input name=TOSCA',
              'opera update --input name=TOSCA',
              'opera undeploy',
            ]),
      ];
      const indented = (lines: string[]): string => lines.map((line) => `\n  ${line}`).join('');
      invocation.result(`Created:${indented(files)}\n\nTry:${indented(steps)}`);
    });

  addCommand(
    program,
    'env',
    'list the environments, each with its store, status and last run',
    'opera env --format json',
    formats(['text', 'json', 'yaml']),
    OUTPUT,
  ).action(async (flags: Flags) => {
    invocation.result(await render.environments(await standalone.listEnvironments(invocation.common()), flags.format));
  });

  addCommand(
    program,
    'doctor',
    'show the programs and the store in use, and what is wrong',
    'opera doctor --state-url postgres://ci@localhost/opera',
    STATE,
  ).action(async () => {
    const checkup = await commands.doctor(invocation.state());
    const allClear = checkup.problems.length === 0 ? '\n\nNothing is wrong.' : '';
    invocation.result((await render.checkup(checkup, program.version()!)) + allClear);
    invocation.fail(checkup.problems);
    if (hasErrors(checkup.problems)) invocation.exitCode = 1;
  });
}
