import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import type { OperaEvent } from '../../engine/options.js';
import type { Doing } from '../../planner/tasks/task.js';
import { formatJson } from '../../values/json.js';
import { map, transform, type Entries } from '../../values/value.js';
import { renderAnnotation, renderDiagnostic } from '../render/diagnostics.js';
import { paletteFor } from '../render/palette.js';
import { renderRetry } from '../render/words.js';
import type { Detail, Reporter } from './reporter.js';

const PHRASES: Readonly<Record<Doing, readonly [started: string, finished: string]>> = {
  deploy: ['Deploying', 'Deployment of'],
  undeploy: ['Undeploying', 'Undeployment of'],
  update: ['Updating', 'Update of'],
  refresh: ['Refreshing', 'Refresh of'],
  import: ['Importing', 'Import of'],
  notify: ['Notifying', 'Notification on'],
  validate: ['Validating', 'Validation of'],
};

/** xOpera's progress lines, to the space. */
export class LinesReporter implements Reporter {
  constructor(
    private readonly progress: NodeJS.WriteStream,
    private readonly detail: Detail,
  ) {}

  event(event: OperaEvent): void {
    if (event.type === 'warning') return this.fail([event.diagnostic]);
    if (event.type === 'debug' && this.detail === 'verbose') return void process.stderr.write(`${event.text}\n`);
    const lines = this.linesFor(event);
    if (lines.length > 0) this.progress.write(`${lines.join('\n')}\n`);
  }

  fail(diagnostics: readonly Diagnostic[]): void {
    for (const diagnostic of diagnostics)
      process.stderr.write(`${renderDiagnostic(diagnostic, paletteFor(process.stderr))}\n`);
    this.annotate(diagnostics);
  }

  annotate(diagnostics: readonly Diagnostic[]): void {
    const { GITHUB_ACTIONS, GITHUB_WORKSPACE } = process.env;
    if (GITHUB_ACTIONS !== 'true') return;
    for (const diagnostic of diagnostics) process.stderr.write(`${renderAnnotation(diagnostic, GITHUB_WORKSPACE)}\n`);
  }

  private linesFor(event: OperaEvent): string[] {
    if (event.type === 'message') return [event.text];
    if (!('worker' in event)) return [];
    const worker = `[Worker_${event.worker}]`;
    switch (event.type) {
      case 'instance-started':
        return [`${worker}   ${PHRASES[event.doing][0]} ${event.instance}`];
      case 'instance-finished':
        return [`${worker}   ${PHRASES[event.doing][1]} ${event.instance} complete`];
      case 'trigger-started':
        return [`${worker}    Calling trigger ${event.trigger} with event ${event.event}`];
      case 'trigger-finished':
        return [`${worker}    Calling trigger actions with event ${event.event} complete`];
      case 'operation-started':
        return [
          `${worker}     Executing ${event.operation.split('.').at(-1)} on ${event.instance}`,
          ...(this.detail === 'verbose' ? [renderInputs(event.inputs)] : []),
        ];
      case 'operation-finished': {
        if (event.ok && this.detail === 'progress') return [];
        const relayed = [event.stdout, event.stderr].flatMap((text) => [
          `${worker} ------------`,
          ...(text.trim() ? [text.trimEnd()] : []),
        ]);
        return [...relayed, `${worker} ============`];
      }
      case 'operation-retrying':
        return [`${worker}     ${event.cause}`, `${worker}     ${renderRetry(event)}`];
      case 'task-started':
        return [];
    }
  }
}

function renderInputs(inputs: Entries): string {
  const sorted = transform(map(inputs), (part) =>
    part.kind === 'map' ? map(part.entries.toSorted(([a], [b]) => (a < b ? -1 : 1))) : part,
  );
  return formatJson(map([['inputs', sorted]]), 2);
}
