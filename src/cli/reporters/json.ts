import { destination, pino, stdTimeFunctions } from 'pino';
import { warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import type { OperaEvent } from '../../engine/options.js';
import type { ChangeReport } from '../../engine/plan-report.js';
import { toPlain } from '../../values/plain.js';
import { map } from '../../values/value.js';
import type { Detail, Reporter } from './reporter.js';

/** One JSON object a line on stderr. docs/pipelines.md lists the events. */
export class JsonReporter implements Reporter {
  private readonly log;

  constructor(private readonly detail: Detail) {
    const options = {
      base: null,
      level: detail === 'verbose' ? 'debug' : 'info',
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (level: string) => ({ level }) },
    };
    this.log = pino(options, destination({ fd: 2, sync: true }));
    // Node would print a library's warning as plain text, in the midst of the stream.
    process.removeAllListeners('warning').on('warning', ({ message }) => this.fail([warning('node', message)]));
  }

  event(happening: OperaEvent): void {
    const event = happening.type;
    switch (happening.type) {
      case 'warning':
        return this.fail([happening.diagnostic]);
      case 'message':
        return this.log.info({ event }, '%s', happening.text);
      case 'debug':
        return this.log.debug({ event }, '%s', happening.text);
      case 'plan':
        return this.log.info({
          event,
          changes: happening.plan.changes.map(summaryOf),
        });
      case 'operation-started': {
        const { type, inputs, ...rest } = happening;
        return this.log.info({ event, ...rest, ...(this.detail === 'verbose' && { inputs: toPlain(map(inputs)) }) });
      }
      case 'operation-finished': {
        const { type, stdout, stderr, ...rest } = happening;
        return this.log[rest.ok ? 'info' : 'error']({
          event,
          ...rest,
          ...((this.detail !== 'progress' || !rest.ok) && { stdout, stderr }),
        });
      }
      default: {
        const { type, ...rest } = happening;
        // A trigger has an event of its own.
        return this.log.info('event' in rest ? { ...rest, on: rest.event, event } : { event, ...rest });
      }
    }
  }

  fail(diagnostics: readonly Diagnostic[]): void {
    for (const { severity, code, message, hint, location } of diagnostics) {
      this.log[severity === 'error' ? 'error' : 'warn']({ event: severity, code, hint, ...location }, '%s', message);
    }
  }
}

function summaryOf({ id, kind, action, conditional, reasons, batch, createBeforeDestroy }: ChangeReport): object {
  return { id, kind, action, conditional, reasons: reasons.map(({ text }) => text), batch, createBeforeDestroy };
}
