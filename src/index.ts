// The package's API. The command line is built on the same functions.

export { deploy, type DeployOptions } from './commands/deploy.js';
export type { OperaEvent, Question } from './engine/options.js';
export { outputs, type OutputValue, type OutputsOptions } from './commands/outputs.js';
export { plan, type PlanOptions } from './commands/plan.js';
export type { ChangeReport, FieldReport, PlanReport, Reason } from './engine/plan-report.js';
export { undeploy, type UndeployOptions } from './commands/undeploy.js';
export { update, type UpdateOptions } from './commands/update.js';
export { validate, type ValidateOptions } from './commands/validate.js';
export type { DiagnosticCode } from './diagnostics/codes.js';
export { OperaError, type Diagnostic, type Location } from './diagnostics/diagnostic.js';
export { toPlain, type Plain } from './values/plain.js';
export type { Value } from './values/value.js';
