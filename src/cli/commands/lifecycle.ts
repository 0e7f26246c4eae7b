import { Option, type Command } from 'commander';
import {
  EPHEMERAL,
  FORCE,
  KEEP_GOING,
  ON_IMMUTABLE,
  RUN,
  STATE,
  STEERING,
  TEMPLATE,
  UsageError,
  addCommand,
  assignments,
  inputOptions,
  readable,
  repeatable,
  steeringOptions,
  templateOptions,
  wholeNumber,
  type Flags,
} from '../flags.js';
import type { Invocation } from '../invocation.js';
import { commands, render } from '../late.js';
import { paletteFor } from '../render/palette.js';

export function addLifecycleCommands(program: Command, invocation: Invocation): void {
  addCommand(
    program,
    'deploy [template]',
    'deploy a template, folder or CSAR',
    'opera deploy -i inputs.yaml -w 4 service.yaml',
    TEMPLATE,
    STATE,
    RUN,
    KEEP_GOING,
    FORCE,
  )
    .addOption(new Option('-r, --resume', 'finish an interrupted deploy or update').conflicts('cleanState'))
    .option('-c, --clean-state', 'forget what is deployed, deleting nothing, and start over')
    .action(async (template: string | undefined, flags: Flags & { resume?: boolean; cleanState?: boolean }) => {
      await commands.deploy({
        ...templateOptions(readable(template), flags),
        ...invocation.writing(),
        resume: flags.resume,
        cleanState: flags.cleanState,
        keepGoing: flags.keepGoing,
      });
      await invocation.showOutputs();
    });

  const decidedByPlan = [...TEMPLATE(), ...STEERING()]
    .map((option) => option.attributeName())
    .filter((name) => name !== 'inputs' && name !== 'input');
  addCommand(
    program,
    'update [template]',
    'take the deployment to the template, whatever state it is in',
    'opera update --input port=8080 service.yaml',
    TEMPLATE,
    STEERING,
    STATE,
    RUN,
    KEEP_GOING,
    FORCE,
  )
    .addOption(new Option('--plan <file>', "run a plan saved by 'opera plan --out'").conflicts(decidedByPlan))
    .action(async (template: string | undefined, flags: Flags & { plan?: string }) => {
      if (flags.plan !== undefined && template !== undefined)
        throw new UsageError('a saved plan already holds its template');
      await commands.update({
        ...templateOptions(readable(template), flags),
        ...steeringOptions(flags),
        ...invocation.writing(),
        planFile: flags.plan,
        keepGoing: flags.keepGoing,
      });
      await invocation.showOutputs();
    });

  addCommand(
    program,
    'undeploy',
    'tear down what was deployed',
    'opera undeploy -w 4',
    EPHEMERAL,
    STATE,
    RUN,
    KEEP_GOING,
    FORCE,
  )
    .option('-r, --resume', 'finish an interrupted undeploy, or clean up after a failed deploy')
    .addOption(repeatable('--target <node>', 'tear down only this node and what depends on it'))
    .action(async (flags: Flags & { resume?: boolean }) => {
      const { confirm, ...options } = invocation.writing();
      await commands.undeploy({
        ...options,
        ...inputOptions(flags),
        resume: flags.resume,
        targets: flags.target,
        keepGoing: flags.keepGoing,
        // As in xOpera, typing the command approves its plan.
        confirm: confirm && (async (question) => question.plan !== undefined || confirm(question)),
      });
    });

  addCommand(
    program,
    'rollback',
    'update back to the template and inputs of an earlier run',
    'opera rollback 3',
    ON_IMMUTABLE,
    STATE,
    RUN,
    FORCE,
  )
    .argument(
      '[run]',
      "a number from 'opera history'; by default, the last good run before the current revision",
      wholeNumber,
    )
    .addOption(EPHEMERAL()[0]!)
    .addOption(repeatable('--input <name=value>', "one input, over the earlier run's"))
    .option('--dry-run', 'show its plan, and change nothing')
    .action(async (run: number | undefined, flags: Flags & { dryRun?: boolean }) => {
      const options = { ...inputOptions(flags), run, onImmutable: flags.onImmutable };
      if (flags.dryRun) {
        const report = await commands.previewRollback({ ...options, ...invocation.state() });
        invocation.result(await render.report(report, 'plan', 'text', paletteFor(process.stdout)));
        for (const diagnostic of report.warnings) invocation.common().onEvent?.({ type: 'warning', diagnostic });
        return;
      }
      await commands.rollback({ ...options, ...invocation.writing() });
      await invocation.showOutputs();
    });

  addCommand(
    program,
    'import <node> [template]',
    'adopt something that exists already, without creating it',
    'opera import vm service.yaml --attribute id=vm-17',
    TEMPLATE,
    STATE,
    RUN,
  )
    .addOption(repeatable('--attribute <name=value>', 'one attribute, or capability.attribute, of what exists'))
    .option('--bind', 'run the operations of its relationships, which otherwise count as bound')
    .action(
      async (node: string, template: string | undefined, flags: Flags & { attribute?: string[]; bind?: boolean }) => {
        await commands.importNode({
          ...templateOptions(readable(template), flags),
          ...invocation.writing(),
          node,
          attributes: assignments('--attribute', flags.attribute),
          bind: flags.bind,
        });
      },
    );
}
