import { suggest } from '../diagnostics/suggest.js';
import type { Assignment } from '../syntax/definitions.js';
import type { Schema } from '../values/schema.js';
import type { Reporter } from './report.js';

const EPHEMERAL = 'opera.ephemeral';
const MARKS = ['immutable', 'computed', 'unordered', 'sensitive'] as const;
const STEERING_KEYS = [
  'update',
  'refresh',
  'ignore_changes',
  'protect',
  'retries',
  'retry_delay',
  'renamed_from',
  'check',
  'batch',
  'create_before_destroy',
  'retain',
  'on_edit',
].map((key) => `opera.${key}`);

export type SchemaMarks = Pick<Schema, (typeof MARKS)[number]>;

/** The marks of a property, attribute, input or data type, on top of those that it inherits. */
export function marksOf(metadata: readonly Assignment[], inherited: SchemaMarks, report: Reporter): SchemaMarks {
  refuseSteering(metadata, report);
  for (const { key } of metadata) {
    const hint = MARKS.some((mark) => mark === key.text) ? undefined : suggest(key.text, MARKS);
    if (hint) report.warn(key, 'unknown-metadata', `The metadata key '${key.text}' has no effect.`, hint);
  }
  const isSet = (mark: keyof SchemaMarks): boolean => {
    const entry = metadata.find(({ key }) => key.text === mark);
    return entry ? flagOf(entry, report) : inherited[mark] === true;
  };
  return Object.fromEntries(MARKS.filter(isSet).map((mark) => [mark, true]));
}

/** Whether an input is ephemeral, and its other metadata. An ephemeral input is sensitive too. */
export function inputMarksOf(
  all: readonly Assignment[],
  report: Reporter,
): { ephemeral: boolean; metadata: readonly Assignment[] } {
  const mark = all.find(({ key }) => key.text === EPHEMERAL);
  const others = all.filter((entry) => entry !== mark);
  if (!mark || !flagOf(mark, report)) return { ephemeral: false, metadata: others };
  return { ephemeral: true, metadata: [{ ...mark, key: { ...mark.key, text: 'sensitive' } }, ...others] };
}

export function flagOf({ key, value }: Assignment, report: Reporter): boolean {
  const text = value.kind === 'scalar' ? value.text.toLowerCase() : '';
  if (text !== 'true' && text !== 'false') report.error(value, 'bad-metadata', `'${key.text}' must be true or false.`);
  return text === 'true';
}

/** For the metadata of a node type or template. */
export function checkSteeringKeys(metadata: readonly Assignment[], report: Reporter): void {
  for (const { key } of metadata) {
    if (!key.text.startsWith('opera.') || STEERING_KEYS.includes(key.text)) continue;
    const hint = report.suggest(key.text, STEERING_KEYS) ?? `The keys are ${STEERING_KEYS.join(', ')}.`;
    report.error(key, 'unknown-metadata', `Unknown metadata key '${key.text}'.`, hint);
  }
}

/** For all other metadata, where an `opera.*` key would do nothing. */
export function refuseSteering(metadata: readonly Assignment[], report: Reporter): void {
  for (const { key } of metadata) {
    if (!key.text.startsWith('opera.')) continue;
    const hint =
      report.suggest(key.text.slice('opera.'.length).toUpperCase(), MARKS) ??
      report.suggest(
        key.text,
        [EPHEMERAL].filter((it) => it !== key.text),
      );
    const place =
      key.text === EPHEMERAL
        ? "it belongs on a topology's input"
        : 'opera.* keys belong on node types and node templates';
    const message = `'${key.text}' has no meaning here: ${place}.`;
    report.error(key, 'unknown-metadata', message, hint);
  }
}
