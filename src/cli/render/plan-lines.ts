import type {
  ChangeReport,
  FieldReport,
  FileDiff,
  PlanReport,
  RecordedReport,
  StepReport,
} from '../../engine/plan-report.js';
import { counted } from '../../support/words.js';
import { changedLines } from './file-diff.js';
import { nameInstances } from './like-instances.js';
import { diffLines, folded, signed, type Edit } from './line-diff.js';
import type { Palette } from './palette.js';
import { isParagraph, renderValue, spread } from './value-text.js';
import { oneLine } from './words.js';

export type Sign = '+' | '-' | '~' | '-/+' | '+/-' | '.' | '<->' | '>' | '=' | ' ';

/** The sign is kept apart, as a terminal and a Markdown diff want it in different places. */
export interface Line {
  readonly sign: Sign;
  /** The column at which the sign ends. */
  readonly column: number;
  readonly text: string;
}

const COLOURS = {
  '+': 'green',
  '~': 'yellow',
  '-': 'red',
  '-/+': 'magenta',
  '+/-': 'magenta',
  '.': 'cyan',
  '<->': 'cyan',
  '>': 'cyan',
  '=': 'cyan',
  ' ': 'reset',
} as const;

export const paint = (sign: Sign, text: string, palette: Palette): string => palette[COLOURS[sign]](text);

const ACTIONS: Readonly<Record<ChangeReport['action'], readonly [Sign, node: string, relationship?: string]>> = {
  create: ['+', 'created', 'bound'],
  update: ['~', 'updated in place'],
  replace: ['-/+', 'replaced'],
  rebind: ['<->', 'unbound and bound again'],
  rename: ['>', 'renamed'],
  delete: ['-', 'deleted', 'unbound'],
  forget: ['.', 'forgotten, and left running'],
};

const SUCCEEDED: (typeof ACTIONS)['replace'] = ['+/-', 'replaced, successor first'];

const [HEADING, FIELD, PART] = [3, 7, 11];
const LINE_WIDTH = 100;
const WIDEST_PATH = 40;

/** Relationships that merely come and go with their source would drown the rest. */
export const worthShowing = (report: PlanReport): ChangeReport[] =>
  report.changes.filter((change) => !change.incidental);

/** `ids` are the instances that have this change. */
export function changeLines(
  change: ChangeReport,
  ids: readonly string[],
  of: 'plan' | 'refresh',
  palette: Palette,
): Line[] {
  const [sign, ofNode, ofRelationship = ofNode] = change.createBeforeDestroy ? SUCCEEDED : ACTIONS[change.action];
  const fate =
    of === 'refresh'
      ? `${ids.length > 1 ? 'have' : 'has'} changed`
      : `${change.conditional ? 'may' : 'will'} be ${change.kind === 'node' ? ofNode : ofRelationship}`;
  const type = `${ids.length > 1 ? `${ids.length} of ` : ''}${oneLine(change.type)}`;
  const heading = `${palette.bold(nameInstances(ids))} ${palette.dim(`(${type})`)}`;
  const reasons = change.reasons.filter(({ evident }) => !evident).map(({ text }) => text);
  return [
    { sign, column: HEADING, text: `${heading} ${paint(sign, fate, palette)}` },
    ...reasons.map((reason): Line => ({ sign: ' ', column: FIELD - 2, text: palette.dim(`# ${oneLine(reason)}`) })),
    ...alignedFields(change.fields, palette),
  ];
}

export function recordedLines({ fields }: RecordedReport, ids: readonly string[], palette: Palette): Line[] {
  const text = `${palette.bold(nameInstances(ids))}: ${paint('=', 'recorded, with no operation', palette)}`;
  return [{ sign: '=', column: HEADING, text }, ...alignedFields(fields, palette)];
}

export function stepLines(steps: readonly StepReport[], palette: Palette): Line[] {
  return steps.map(({ workflow, step }) => ({
    sign: '>',
    column: HEADING,
    text: `step ${palette.bold(oneLine(step))} of the ${workflow} workflow ${paint('>', 'will run', palette)}`,
  }));
}

export function fileLines(diff: FileDiff, palette: Palette): Line[] {
  return [
    { sign: '~', column: HEADING, text: `file ${palette.bold(oneLine(diff.path))}` },
    ...changedLines(diff).map(({ sign, text }): Line => ({
      sign: sign === '#' ? ' ' : sign,
      column: FIELD,
      text: sign === '#' ? palette.dim(`#${text}`) : oneLine(text.replaceAll('\t', '    ')),
    })),
  ];
}

function alignedFields(fields: readonly FieldReport[], palette: Palette): Line[] {
  const width = fields.reduce(
    (widest, { path }) => (path.length > WIDEST_PATH ? widest : Math.max(widest, path.length)),
    0,
  );
  return fields.flatMap((field) => fieldLines(field, width, palette));
}

function fieldLines(field: FieldReport, width: number, palette: Palette): Line[] {
  const { before, after } = field;
  const sign = before === undefined ? '+' : after === undefined ? '-' : '~';
  const values = [before, after].filter((value) => value !== undefined);
  const texts = values.map(renderValue);
  const name = `${oneLine(field.path).padEnd(width)} =`;
  const line = (...words: string[]): Line => ({
    sign,
    column: FIELD,
    text: [name, ...words].join(' ') + noteOn(field, palette),
  });
  const part = (edit: Edit | number): Line =>
    typeof edit === 'number'
      ? { sign: ' ', column: PART, text: palette.dim(`# ${counted(edit, 'unchanged line')}`) }
      : { ...edit, column: PART };

  const flat = [line(texts.join(` ${palette.yellow('->')} `))];
  if (FIELD + name.length + texts.join(' -> ').length < LINE_WIDTH && !values.some(isParagraph)) return flat;
  const [first, second] = values.map(spread);
  if (first && (sign !== '~' || first.open === second?.open)) {
    const edits = sign === '~' ? diffLines(first.lines, second!.lines) : signed(sign, first.lines);
    // Two texts can differ in their last line break alone, and two lists in nothing but a masked item.
    if (edits.some((edit) => edit.sign !== ' '))
      return [line(first.open), ...folded(edits).map(part), { sign: ' ', column: FIELD, text: first.close }];
  }
  return sign === '~' ? [line(), part({ sign: '-', text: texts[0]! }), part({ sign: '+', text: texts[1]! })] : flat;
}

function noteOn({ forcesReplacement, uncertain, drift }: FieldReport, palette: Palette): string {
  if (forcesReplacement)
    return palette.red(uncertain ? '  # forces replacement if it differs' : '  # forces replacement');
  return drift ? palette.dim('  # restores drift') : '';
}
