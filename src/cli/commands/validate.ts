import type { Command } from 'commander';
import { attempt } from '../../diagnostics/attempt.js';
import { hasErrors, type Diagnostic } from '../../diagnostics/diagnostic.js';
import type { OperaEvent } from '../../engine/options.js';
import { STATE, TEMPLATE, addCommand, formats, templateOptions, type Flags } from '../flags.js';
import type { Invocation } from '../invocation.js';
import { commands } from '../late.js';

export function addValidateCommand(program: Command, invocation: Invocation): void {
  addCommand(
    program,
    'validate [template]',
    'check a template, folder or CSAR',
    'opera validate -i inputs.yaml service.yaml',
    TEMPLATE,
    formats(['text', 'json']),
    STATE,
  )
    .option('-e, --executors', 'also check the syntax of playbooks and scripts')
    .action(async (template: string | undefined, flags: Flags & { executors?: boolean }) => {
      const options = { ...templateOptions(template, flags), environment: flags.env, executors: flags.executors };
      if (flags.format === 'text') {
        invocation.say('Validating TOSCA CSAR or service template...');
        await commands.validate({ ...options, ...invocation.common() });
        return invocation.say('Done.');
      }
      const diagnostics: Diagnostic[] = [];
      const onEvent = (event: OperaEvent): void =>
        event.type === 'warning' ? void diagnostics.push(event.diagnostic) : invocation.reporter.event(event);
      const outcome = await attempt(() => commands.validate({ ...options, onEvent }));
      if (!outcome.ok) diagnostics.push(...outcome.diagnostics);
      const valid = !hasErrors(diagnostics);
      const listed = diagnostics.map(({ severity, code, message, hint, location }) => ({
        severity,
        code,
        message,
        hint,
        ...location,
      }));
      invocation.result(JSON.stringify({ format_version: 1, valid, diagnostics: listed }, null, 2));
      invocation.reporter.annotate?.(diagnostics);
      invocation.exitCode = valid ? 0 : 1;
    });
}
