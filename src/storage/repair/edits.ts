import { conform } from '../../functions/constraints.js';
import type { InstanceRecord } from '../../records/record.js';
import { storeReport } from '../../records/reported.js';
import { formatJson, parseJson } from '../../values/json.js';
import { NULL, hasSensitive, markSensitive, valueAt, type Value } from '../../values/value.js';
import { attributesOf, isBuiltIn } from '../xopera/instance-file.js';

/** The record with the attribute values that were edited in its file, as if an operation had reported them. */
export function withEdits(
  record: InstanceRecord,
  committed: string,
  found: string,
): { record: InstanceRecord; names: string[] } {
  const [before, after] = [committed, found].map(readable);
  const names: string[] = [];
  let edited = record;
  for (const { name, value: held, schema } of attributesOf(record)) {
    const [old, data] = [before, after].map((file) => valueAt(file, [name, 'data']));
    if (!data || isBuiltIn(name) || formatJson(data) === formatJson(old ?? NULL)) continue;
    const { value } = conform(data, schema);
    const marked = hasSensitive(held) && !hasSensitive(value) ? markSensitive(value) : value;
    edited = storeReport(edited, { slot: { name }, path: [], value: marked, origin: 'operation' }).record;
    names.push(name);
  }
  return { record: edited, names };
}

function readable(text: string): Value | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}
