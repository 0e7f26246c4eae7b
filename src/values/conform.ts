import { describeType, hasForm } from './form.js';
import { readJson } from './json.js';
import { quote } from './quote.js';
import { childSchema, type Schema } from './schema.js';
import {
  boolean,
  hasUnknown,
  integer,
  isScalar,
  mapChildren,
  markSensitive,
  string,
  type Path,
  type Scalar,
  type Value,
} from './value.js';

export interface Problem {
  readonly path: Path;
  /** Worded to follow the value's name: "must be an integer, but is 'many'". */
  readonly message: string;
}

/** The walk behind `conform`, in `functions/constraints.ts`, which brings the evaluation of constraints. */
export function conformWith(
  violations: (part: Value, schema: Schema) => readonly string[],
  value: Value,
  schema: Schema,
): { value: Value; problems: Problem[] } {
  const problems: Problem[] = [];
  const fit = (given: Value, wanted: Schema, path: Path, inSecret: boolean): Value => {
    if (given.kind === 'null' || given.kind === 'unknown') return markBySchema(given, wanted);
    const secret = inSecret || given.sensitive === true || wanted.sensitive === true;
    const shown = (part: Value): Value => (secret ? markSensitive(part) : part);
    const converted = convert(given, wanted);
    if (!converted) {
      // A value of the wrong shape may be the very secret that belongs inside the right one.
      const kept = holdsSecrets(wanted) ? markSensitive(given) : given;
      problems.push({ path, message: `must be ${describeType(wanted)}, but is ${quote(shown(kept))}` });
      return kept;
    }
    const fitted = mapChildren(converted, (child, step) => {
      if (typeof step === 'string' && wanted.key) fit(string(step), wanted.key, [...path, step], secret);
      return fit(child, childSchema(wanted, step), [...path, step], secret);
    });
    for (const message of violations(shown(fitted), wanted)) problems.push({ path, message });
    return wanted.sensitive ? markSensitive(fitted) : fitted;
  };
  return { value: fit(value, schema, [], false), problems };
}

/** Marks the parts of a value that its schema calls sensitive. */
export function markBySchema(value: Value, schema: Schema): Value {
  if (schema.sensitive) return markSensitive(value);
  if (!holdsSecrets(schema)) return value;
  if (isScalar(value)) return markSensitive(value);
  return mapChildren(value, (child, step) => markBySchema(child, childSchema(schema, step)));
}

const secretHolders = new WeakMap<Schema, boolean>();

/** Whether a schema is sensitive, or has a sensitive part at any depth. */
export function holdsSecrets(schema: Schema): boolean {
  if (!schema.entry && !schema.fields) return schema.sensitive === true;
  if (!secretHolders.has(schema)) {
    const parts = new Set([schema]);
    for (const part of parts) {
      if (part.entry) parts.add(part.entry);
      for (const field of part.fields ?? []) parts.add(field.schema);
    }
    secretHolders.set(
      schema,
      [...parts].some((part) => part.sensitive),
    );
  }
  return secretHolders.get(schema)!;
}

function convert(value: Value, schema: Schema): Value | undefined {
  if (hasForm(value, schema) || (schema.type === 'range' && hasUnknown(value))) return value;
  if (!isScalar(value)) return undefined;
  const { kind, text, ...marks } = value;
  const converted = reread(value, schema);
  return converted && hasForm(converted, schema) ? { ...converted, ...marks } : undefined;
}

function reread({ text }: Scalar, { type }: Schema): Value | undefined {
  switch (type) {
    case 'boolean':
      return /^(true|false)$/i.test(text) ? boolean(text.toLowerCase() === 'true') : undefined;
    case 'integer': {
      // A leading zero would be lost, and may have meant octal.
      const digits = /^(-?(?:0|[1-9]\d*))(?:\.0+)?$/.exec(text.trim())?.[1];
      return digits === undefined ? undefined : integer(BigInt(digits));
    }
    case 'float': {
      const number = readJson(text);
      return number?.kind === 'integer' ? { kind: 'float', text: `${number.text}.0` } : number;
    }
    case 'list':
    case 'map':
    case 'range':
    case 'record':
      return readJson(text);
    default:
      return string(text);
  }
}
