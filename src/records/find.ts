import { refusal } from '../diagnostics/diagnostic.js';
import { suggest } from '../diagnostics/suggest.js';
import type { InstanceRecord, Records } from './record.js';

export function recordsNamed(name: string, records: Records): InstanceRecord[] {
  const exact = records.get(name);
  const found = exact ? [exact] : [...records.values()].filter(({ spec }) => spec.name === name);
  if (found.length > 0) return found;
  const known = [...records.values()].flatMap(({ spec }) => [spec.name, spec.id]);
  throw refusal(
    'unknown-node',
    `There is no node or instance '${name}'`,
    suggest(name, known) ?? "See 'opera state list'.",
  );
}
