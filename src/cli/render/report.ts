import { planDocument, type PlanReport } from '../../commands/report.js';
import { renderData } from './data.js';
import { PLAIN, type Palette } from './palette.js';
import { renderPlan, renderRefresh } from './plan-text.js';

export function renderReport(
  report: PlanReport,
  of: 'plan' | 'refresh',
  format: string | undefined,
  palette: Palette,
): string {
  const render = of === 'plan' ? renderPlan : renderRefresh;
  if (format === 'text') return render(report, palette);
  return format === 'markdown' ? asMarkdown(render(report, PLAIN), report) : renderData(planDocument(report), format);
}

/** For a pull-request comment: the count on top, then the text as a diff, with each sign where it gets its colour. */
function asMarkdown(text: string, { warnings }: PlanReport): string {
  const lines = text.split('\n');
  const summary = lines.pop();
  const body = lines
    .map((line) => line.replace(/^( +)([+-]) /, '$2$1 ').replace(/^( *)(~|-\/\+|<->|>) /, '!$1$2 '))
    .join('\n')
    .trimEnd();
  const fence = '`'.repeat([...body.matchAll(/`+/g)].reduce((longest, [run]) => Math.max(longest, run.length + 1), 3));
  const notes = warnings.map(
    ({ message, hint }) => `> **Warning:** ${`${message}. ${hint ?? ''}`.trim().replace(/[\\`*_<>[\]]/g, '\\$&')}`,
  );
  return [`### ${summary}`, ...(body ? [`${fence}diff\n${body}\n${fence}`] : []), ...notes].join('\n\n');
}
