import { refusal, type OperaError } from '../diagnostics/diagnostic.js';

export function newerFormat(location: string, found: number, supported: number): OperaError {
  return refusal(
    'state-too-new',
    `The state in ${location} has format ${found}, which is newer than this opera reads (${supported}).`,
    'Upgrade opera.',
  );
}
