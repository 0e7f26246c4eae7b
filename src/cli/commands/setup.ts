import { commands, render } from '../late.js';
import type { Command } from 'commander';
import { hasErrors } from '../../diagnostics/diagnostic.js';
import { STATE, addCommand } from '../flags.js';
import type { Invocation } from '../invocation.js';

export function addSetupCommands(program: Command, invocation: Invocation): void {
  addCommand(program, 'init [folder]', 'write a small working project', 'opera init hello').action(
    async (folder: string | undefined) => {
      const { quote } = await import('shlex');
      const files = await commands.init({ ...invocation.common(), folder });
      const steps = [
        ...(folder === undefined ? [] : [`cd ${quote(folder)}`]),
        'opera deploy service.yaml',
        'opera plan --input name=TOSCA',
        'opera update --input name=TOSCA',
        'opera undeploy',
      ];
      const indented = (lines: string[]): string => lines.map((line) => `\n  ${line}`).join('');
      invocation.result(`Created:${indented(files)}\n\nTry:${indented(steps)}`);
    },
  );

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
