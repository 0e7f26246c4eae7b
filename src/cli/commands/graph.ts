import { commands, render } from '../late.js';
import { extname } from 'node:path';
import { Option, type Command } from 'commander';
import {
  OUTPUT,
  STATE,
  STEERING,
  TEMPLATE,
  addCommand,
  formats,
  readable,
  steeringOptions,
  templateOptions,
  type Flags,
} from '../flags.js';
import type { Invocation } from '../invocation.js';

const BY_EXTENSION: Readonly<Record<string, string>> = { '.dot': 'dot', '.gv': 'dot', '.svg': 'svg' };

export function addGraphCommand(program: Command, invocation: Invocation): void {
  const colorBy = new Option('--color-by <what>', 'what the colours show (default: plan with a template, else state)');
  addCommand(
    program,
    'graph [template]',
    'draw the topology as Mermaid, DOT or SVG',
    'opera graph -o topology.svg service.yaml',
    () => [colorBy.choices(['state', 'plan'])],
    formats(['mermaid', 'dot', 'svg']),
    OUTPUT,
    TEMPLATE,
    STEERING,
    STATE,
  ).action(async (template: string | undefined, flags: Flags & { colorBy?: 'state' | 'plan' }, command: Command) => {
    const drawn = await commands.graph({
      ...templateOptions(readable(template), flags),
      ...steeringOptions(flags),
      ...invocation.state(),
      colorBy: flags.colorBy,
    });
    const implied = command.getOptionValueSource('format') === 'default' && BY_EXTENSION[extname(flags.output ?? '')];
    const format = implied || flags.format;
    if (format === 'mermaid') return invocation.result(await render.mermaid(drawn));
    invocation.result(format === 'dot' ? await render.dot(drawn) : await render.svg(drawn));
  });
}
