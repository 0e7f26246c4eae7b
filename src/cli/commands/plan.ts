import { Option, type Command } from 'commander';
import type { PlanReport } from '../../engine/plan-report.js';
import {
  EPHEMERAL,
  OUTPUT,
  RUN,
  STATE,
  STEERING,
  TEMPLATE,
  addCommand,
  formats,
  inputOptions,
  readable,
  steeringOptions,
  templateOptions,
  type Flags,
} from '../flags.js';
import type { Invocation } from '../invocation.js';
import { commands, render } from '../late.js';
import { PLAIN, paletteFor } from '../render/palette.js';

interface ReportFlags extends Flags {
  detailedExitcode?: boolean;
}

interface PlanFlags extends ReportFlags {
  destroy?: boolean;
  out?: string;
  diff?: boolean;
  showSensitive?: boolean;
}

const REPORT = (): Option[] => [
  ...formats(['text', 'json', 'yaml', 'markdown'])(),
  ...OUTPUT(),
  new Option('--detailed-exitcode', 'exit with 0 for nothing to report, 2 for changes and 1 for any error'),
];

export function addPlanCommands(program: Command, invocation: Invocation): void {
  const show = async (report: PlanReport, of: 'plan' | 'refresh', flags: ReportFlags): Promise<void> => {
    invocation.result(
      await render.report(report, of, flags.format, flags.output === undefined ? paletteFor(process.stdout) : PLAIN),
    );
    const { onEvent } = invocation.common();
    for (const diagnostic of report.warnings) onEvent?.({ type: 'warning', diagnostic });
    if (flags.detailedExitcode && (report.changes.length > 0 || report.steps)) invocation.exitCode = 2;
  };

  addCommand(
    program,
    'plan [template]',
    'show what an update would do',
    'opera plan --out next.plan service.yaml',
    TEMPLATE,
    STEERING,
    REPORT,
    STATE,
  )
    .addOption(new Option('--destroy', 'show what an undeploy would do').conflicts(['exclude', 'replace']))
    .option('--out <file>', "save the plan, for 'opera update --plan'")
    .option('--diff', 'show the changed lines of edited files')
    .option('--show-sensitive', 'show secrets instead of masking them')
    .action(async (template: string | undefined, flags: PlanFlags) => {
      const { destroy, out, diff, showSensitive } = flags;
      await show(
        await commands.plan({
          ...templateOptions(readable(template), flags),
          ...steeringOptions(flags),
          ...invocation.state(),
          destroy,
          out,
          diff,
          showSensitive,
        }),
        'plan',
        flags,
      );
    });

  addCommand(
    program,
    'refresh',
    'read the real world into the state, and show what moved',
    'opera refresh --detailed-exitcode',
    EPHEMERAL,
    REPORT,
    STATE,
    RUN,
  ).action(async (flags: ReportFlags) => {
    try {
      await show(await commands.refresh({ ...inputOptions(flags), ...invocation.writing() }), 'refresh', flags);
    } catch (thrown) {
      const { IncompleteRefresh } = await import('../../commands/refresh.js');
      if (thrown instanceof IncompleteRefresh && thrown.report.changes.length > 0)
        await show(thrown.report, 'refresh', flags);
      throw thrown;
    }
  });

  addCommand(
    program,
    'diff <template>',
    "show the plan in the shape of xOpera's diff",
    'opera diff -f json service.yaml',
    TEMPLATE,
    formats(['yaml', 'json']),
    OUTPUT,
    STATE,
  )
    .option('-t, --template-only', 'leave out what follows from the instances')
    .action(async (template: string, flags: Flags & { templateOnly?: boolean }) => {
      const found = await commands.diff({
        ...templateOptions(readable(template), flags),
        ...invocation.state(),
        templateOnly: flags.templateOnly,
      });
      invocation.result(await render.data(found, flags.format));
    });
}
