import { OperaError, error, messageOf, warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { POST_CONFIGURE_TARGET, PRE_CONFIGURE_TARGET } from '../../model/lifecycle.js';
import type { Topology } from '../../model/topology.js';
import { declarationOf, fieldValue, orUnset } from '../../records/fields.js';
import { observeReads } from '../../records/reads.js';
import {
  BUILD_STAGES,
  isBegun,
  isUp,
  newRecord,
  type InstanceRecord,
  type NodeStage,
  type Progress,
  type Records,
  type SlotValue,
} from '../../records/record.js';
import { CurrentView } from '../../records/views.js';
import { markBySchema } from '../../values/conform.js';
import { parseJson } from '../../values/json.js';
import { sameValue } from '../../values/meaning.js';
import { childSchema, type Schema } from '../../values/schema.js';
import { NULL, contains, entry, isScalar, transform, valueAt, type Entries, type Value } from '../../values/value.js';
import { KEYS, type Header } from '../documents.js';
import type { Documents } from '../store.js';
import { specsUnderFormerIds } from './former-ids.js';
import { isWithheld, withoutSecrets } from './instance-file.js';

const FUNCTIONS = ['get_input', 'get_property', 'get_attribute', 'get_artifact', 'concat', 'join', 'token'];
const STAGES: readonly string[] = [...BUILD_STAGES, 'stopping', 'deleting'];

export interface TakenOver {
  readonly records: Map<string, InstanceRecord>;
  readonly last: Header['last'];
  readonly warnings: readonly Diagnostic[];
}

/** Reads one of xOpera's JSON files, which `location` holds. */
export function readXoperaFile(documents: Documents, key: string, location: string): Entries | undefined {
  const text = documents.get(key);
  if (text === undefined) return undefined;
  try {
    const value = parseJson(text);
    if (value.kind === 'map') return value.entries;
    throw new SyntaxError('it is not a JSON object');
  } catch (thrown) {
    throw damaged(key, location, messageOf(thrown));
  }
}

function damaged(key: string, location: string, problem: string): OperaError {
  const hint = 'There is no other record of it. Mend the file, or delete it if the instance does not exist.';
  return new OperaError([error('damaged-state', `${location}/${key} is damaged: ${problem}`, hint)]);
}

/**
 * Records for the instances of `topology`, from xOpera's files: started nodes count as applied, and their relationships
 * as bound. Those that are `known` stay as they are.
 */
export function recordsFromFiles(
  documents: Documents,
  topology: Topology,
  location: string,
  { known = new Map(), encrypted = false }: { known?: Records; encrypted?: boolean } = {},
): TakenOver {
  const isStillAt = (former: string, id: string): boolean =>
    !known.has(id) &&
    !showsStarted(documents.get(KEYS.instance + id) ?? '') &&
    showsStarted(documents.get(KEYS.instance + former) ?? '');
  const specs = new Map(specsUnderFormerIds(topology, isStillAt).map((spec) => [spec.id, spec]));
  const records = new Map(known);
  const missing = [...specs.values()].filter(({ id }) => !known.has(id));
  const warnings: Diagnostic[] = [];

  const attributesIn = (id: string): Entries =>
    (readXoperaFile(documents, KEYS.instance + id, location) ?? []).flatMap(([name, stored]) => {
      const [isSet, data] = ['is_set', 'data'].map((key) =>
        stored.kind === 'map' ? entry(stored.entries, key) : undefined,
      );
      if (isSet?.kind !== 'boolean' || !data)
        throw damaged(KEYS.instance + id, location, `'${name}' lacks is_set or data`);
      return isSet.text === 'true' ? [[name, data] as const] : [];
    });
  const stateIn = (id: string, attributes: Entries): string => {
    const state = entry(attributes, 'state');
    if (!documents.has(KEYS.instance + id)) return 'initial';
    if (state?.kind === 'string' && (state.text === 'error' || STAGES.includes(state.text))) return state.text;
    throw damaged(KEYS.instance + id, location, 'it has no known state');
  };

  // A declaration that reads an attribute must be evaluated with what the other files show.
  const shown = new Map(missing.map(({ id }) => [id, attributesIn(id)]));
  const asShown = missing.map((spec) => {
    const reported = shown.get(spec.id)!.flatMap(([name, value]) => (contains(value, isCall) ? [] : [{ name, value }]));
    return [spec.id, { ...newRecord(spec), reported }] as const;
  });
  const declared = new CurrentView(new Map<string, InstanceRecord>([...known, ...asShown]), specs);

  for (const spec of missing) {
    const attributes = shown.get(spec.id)!;
    const state = stateIn(spec.id, attributes);
    const progress =
      spec.kind === 'node' ? nodeProgress(state) : bindingProgress(records.get(spec.source), records.get(spec.target));
    // Whatever is not the template's own value, unevaluated or not, was put there by an operation.
    const reported = attributes.flatMap(([name, value]): SlotValue[] => {
      const read = { kind: 'attribute', instance: spec.id, name } as const;
      const field = declarationOf(spec, read);
      if (!field || progress.stage === 'initial' || contains(value, isCall)) return [];
      const own = orUnset(() => fieldValue(field, declared));
      if (isAsDeclared(value, own && encrypted ? withoutSecrets(own) : own, field.schema)) return [];
      if (encrypted && contains(value, isWithheld)) {
        const hint = `'opera refresh' may report it again, or else 'opera update --replace ${spec.name}'.`;
        warnings.push(warning('lost-secret', `The secret in ${name} of ${spec.id} is lost`, hint));
        return isWithheld(value) ? [] : [{ name, value: transform(value, (part) => (isWithheld(part) ? NULL : part)) }];
      }
      if (field.assigned && spec.properties.includes(field)) {
        const message = `The state holds another ${name} for ${spec.id} than the template does; it is kept as a value that an operation reported`;
        warnings.push(
          warning(
            'xopera-differs',
            message,
            `If the template was edited since, apply that with --replace ${spec.name}.`,
          ),
        );
      }
      return [{ name, value: markBySchema(value, field.schema) }];
    });
    records.set(spec.id, { ...newRecord(spec), ...progress, reported });
  }

  const view = new CurrentView(records);
  for (const spec of missing) records.set(spec.id, { ...records.get(spec.id)!, reads: observeReads(spec, view) });
  for (const key of documents.keys()) {
    const id = key.slice(KEYS.instance.length);
    if (!key.startsWith(KEYS.instance) || records.has(id) || !showsStarted(documents.get(key)!)) continue;
    warnings.push(
      warning('xopera-orphan', `${id} is started, but the deployed template does not have it; it is left alone`),
    );
  }
  return { records, last: lastCommand([...records.values()]), warnings };
}

/** A file that cannot be read shows nothing: it is no part of the deployment, so it is not damage. */
function showsStarted(instanceFile: string): boolean {
  try {
    const state = valueAt(parseJson(instanceFile), ['state', 'data']);
    return state?.kind === 'string' && state.text === 'started';
  } catch {
    return false;
  }
}

function nodeProgress(state: string): Progress {
  // xOpera does not say which operation failed, and starts such a node again from `create`.
  if (state === 'error') return { stage: 'creating', failed: true };
  if (state === 'stopping' || state === 'deleting') return { stage: state, wasStarted: true, undeploying: true };
  return state === 'started' ? { stage: state, wasStarted: true } : { stage: state as NodeStage };
}

function bindingProgress(source: InstanceRecord | undefined, target: InstanceRecord | undefined): Progress {
  if (source?.wasStarted) return { stage: 'bound', wasStarted: true };
  return isUp(target)
    ? { stage: 'binding', doneSteps: [PRE_CONFIGURE_TARGET, POST_CONFIGURE_TARGET] }
    : { stage: 'initial' };
}

export function lastCommand(records: readonly InstanceRecord[]): Header['last'] {
  const halfway = records.filter((record) => record.spec.kind === 'node' && isBegun(record) && !isUp(record));
  return {
    command: halfway.some((record) => record.undeploying) ? 'undeploy' : 'deploy',
    finished: halfway.length === 0,
  };
}

function isCall(value: Value): boolean {
  return value.kind === 'map' && value.entries.length === 1 && FUNCTIONS.includes(value.entries[0]![0]);
}

/** xOpera stores a value as YAML typed it, so version 1.10 is 1.1, and without its data type's defaults. */
function isAsDeclared(stored: Value | undefined, declared: Value | undefined, schema: Schema): boolean {
  if (sameValue(stored, declared, schema) || (stored === undefined && declared?.defaulted)) return true;
  if (isScalar(stored) && isScalar(declared))
    return stored.text === declared.text || (stored.kind !== 'string' && Number(stored.text) === Number(declared.text));
  if (stored?.kind === 'list' && declared?.kind === 'list') {
    return (
      stored.items.length === declared.items.length &&
      stored.items.every((item, index) => isAsDeclared(item, declared.items[index], childSchema(schema, index)))
    );
  }
  if (stored?.kind !== 'map' || declared?.kind !== 'map') return false;
  return [...stored.entries, ...declared.entries].every(([key]) =>
    isAsDeclared(entry(stored.entries, key), entry(declared.entries, key), childSchema(schema, key)),
  );
}
