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
    const { graph } = await import('../../commands/graph.js');
    const drawn = await graph({
      ...templateOptions(readable(template), flags),
      ...steeringOptions(flags),
      ...invocation.state(),
      colorBy: flags.colorBy,
    });
    const implied = command.getOptionValueSource('format') === 'default' && BY_EXTENSION[extname(flags.output ?? '')];
    const format = implied || flags.format;
    if (format === 'mermaid') return invocation.result((await import('../graph/mermaid.js')).renderMermaid(drawn));
    const { renderDot, renderSvg } = await import('../graph/dot.js');
    invocation.result(format === 'dot' ? renderDot(drawn) : await renderSvg(drawn));
  });
}
