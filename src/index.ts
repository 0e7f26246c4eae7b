// The package's API. The command line is built on the same functions.

import { configure } from './commands/configure.js';
import { deploy as deployCommand } from './commands/deploy.js';
import { importNode as importCommand, type ImportOptions } from './commands/import.js';
import { outputs as outputsCommand } from './commands/outputs.js';
import { plan as planCommand } from './commands/plan.js';
import { undeploy as undeployCommand } from './commands/undeploy.js';
import { update as updateCommand } from './commands/update.js';
import { validate as validateCommand } from './commands/validate.js';
import type { CommonOptions } from './engine/options.js';
import type { PlanReport } from './engine/plan-report.js';

export type { DeployOptions } from './commands/deploy.js';
export type { ImportOptions } from './commands/import.js';
export type { OperaEvent, Question } from './engine/options.js';
export type { OutputValue, OutputsOptions } from './commands/outputs.js';
export type { PlanOptions } from './commands/plan.js';
export type {
  ChangeReport,
  FieldReport,
  FileDiff,
  PlanReport,
  Reason,
  RecordedReport,
  StepReport,
} from './engine/plan-report.js';
export type { UndeployOptions } from './commands/undeploy.js';
export type { UpdateOptions } from './commands/update.js';
export type { ValidateOptions } from './commands/validate.js';
export type { DiagnosticCode } from './diagnostics/codes.js';
export { OperaError, type Diagnostic, type Location } from './diagnostics/diagnostic.js';
export { toPlain, type Plain } from './values/plain.js';
export type { Value } from './values/value.js';

/** Gives a command the settings of the working folder's `opera.config.yaml`, under its own options. */
function configured<Options extends CommonOptions, Result>(
  command: (options?: Options) => Promise<Result>,
): (options?: Options) => Promise<Result> {
  return async (options) => command(await configure(options ?? ({} as Options)));
}

export const deploy = configured(deployCommand);
export const importNode = async (options: ImportOptions): Promise<PlanReport> =>
  importCommand(await configure(options));
export const outputs = configured(outputsCommand);
export const plan = configured(planCommand);
export const undeploy = configured(undeployCommand);
export const update = configured(updateCommand);
export const validate = configured(validateCommand);
