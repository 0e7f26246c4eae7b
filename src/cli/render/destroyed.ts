import type { PlanReport } from '../../engine/plan-report.js';
import { groupChanges, nameInstances } from './like-instances.js';
import { oneLine } from './words.js';

/** What a run that asks no one is about to destroy, and why. Empty if it destroys nothing. */
export function renderDestroyed({ changes }: PlanReport): string {
  const destroyed = changes
    .filter(({ kind, action }) => kind === 'node' && (action === 'delete' || action === 'replace'))
    .map((change) => ({ ...change, batch: undefined }));
  const lines = groupChanges(destroyed).map(({ item: { action, conditional, reasons }, ids }) => {
    const fate = `${conditional ? 'may' : 'will'} be ${action}d`;
    return `  ${nameInstances(ids)} ${fate}: ${oneLine(reasons.map(({ text }) => text).join('; '))}\n`;
  });
  return lines.length > 0 ? `This plan destroys instances:\n${lines.join('')}` : '';
}
