import { refusal } from '../diagnostics/diagnostic.js';
import { suggest } from '../diagnostics/suggest.js';
import { asideKey, idOfKey, isSetAside } from '../model/instance-id.js';
import { generationOf } from './generations.js';
import type { InstanceRecord, Records } from './record.js';

/** Whether `name` is an instance's id or its template's name. With `inside`, it may also name a node that the instance substitutes for. */
export function answersTo(instance: { id: string; name?: string }, name: string, { inside = false } = {}): boolean {
  return [instance.id, instance.name].some((own) => own === name || (inside && own?.startsWith(`${name}/`)));
}

/** An id wins over a template of the same name. */
export function recordsNamed(name: string, records: Records): InstanceRecord[] {
  const serving = records.get(idOfKey(name));
  // A plan names the serving generation by its key once a successor is there.
  const exact = records.get(name) ?? (asideKey(idOfKey(name), generationOf(serving)) === name ? serving : undefined);
  const found = exact
    ? [exact]
    : [...records.values()].filter(({ spec }) => answersTo(spec, name) && !isSetAside(spec.id));
  if (found.length > 0) return found;
  const known = [...records.values()].flatMap(({ spec }) => [spec.name, spec.id]);
  throw refusal(
    'unknown-node',
    `There is no node or instance '${name}'`,
    suggest(name, known) ?? "See 'opera state list'.",
  );
}
