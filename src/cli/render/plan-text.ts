import { KNOWN_AFTER_APPLY, type ChangeReport, type FieldReport, type PlanReport } from '../../commands/report.js';
import type { ChangeAction } from '../../planner/change.js';
import { MASK } from '../../values/secrets.js';
import type { Value } from '../../values/value.js';
import type { Palette } from './palette.js';

type Colour = 'green' | 'yellow' | 'red' | 'magenta' | 'cyan';

const ACTIONS: Readonly<Record<ChangeAction, { sign: string; colour: Colour; done: string }>> = {
  create: { sign: '+', colour: 'green', done: 'created' },
  update: { sign: '~', colour: 'yellow', done: 'updated in place' },
  replace: { sign: '-/+', colour: 'magenta', done: 'replaced' },
  rebind: { sign: '<->', colour: 'cyan', done: 'unbound and bound again' },
  rename: { sign: '>', colour: 'cyan', done: 'renamed' },
  delete: { sign: '-', colour: 'red', done: 'deleted' },
};

const LINE_WIDTH = 100;

/** Relationships that merely come and go with their source would drown the rest. */
const worthShowing = (report: PlanReport): ChangeReport[] => report.changes.filter((change) => !change.incidental);

export function renderPlan(report: PlanReport, palette: Palette): string {
  const blocks = worthShowing(report).map((change) => {
    const { sign, colour, done } = ACTIONS[change.action];
    const isBinding = change.kind === 'relationship' && (change.action === 'create' || change.action === 'delete');
    const fate = `${change.conditional ? 'may' : 'will'} be ${isBinding ? (change.action === 'create' ? 'bound' : 'unbound') : done}`;
    const heading = `${palette[colour](sign.padStart(3))} ${palette.bold(change.id)} ${palette.dim(`(${change.type})`)} ${palette[colour](fate)}`;
    const reasons = change.reasons.length > 0 ? [`      ${palette.dim(`# ${change.reasons.join('; ')}`)}`] : [];
    return [heading, ...reasons, ...renderFields(change, palette)].join('\n');
  });
  return [...blocks, palette.bold(summarisePlan(report))].join('\n\n');
}

export function renderRefresh(report: PlanReport, palette: Palette): string {
  const blocks = report.changes.map((change) =>
    [
      `${palette.yellow('  ~')} ${palette.bold(change.id)} ${palette.dim(`(${change.type})`)} ${palette.yellow('has changed')}`,
      ...renderFields(change, palette),
    ].join('\n'),
  );
  return [...blocks, palette.bold(summariseRefresh(report))].join('\n\n');
}

export function summarisePlan(report: PlanReport): string {
  const changes = worthShowing(report);
  if (changes.length === 0) return 'No changes. What is deployed matches the template.';
  const verbOf = ({ kind, action }: ChangeReport): string =>
    kind === 'node' ? action : action === 'create' ? 'bind' : action === 'delete' ? 'unbind' : action;
  const counts = ['create', 'update', 'replace', 'bind', 'rebind', 'unbind', 'rename', 'delete'].flatMap((verb) => {
    const these = changes.filter((change) => verbOf(change) === verb);
    const conditional = these.filter((change) => change.conditional).length;
    const always = ['create', 'update', 'replace', 'delete'].includes(verb);
    return these.length > 0 || always
      ? [`${these.length} to ${verb}${conditional > 0 ? ` (${conditional} conditional)` : ''}`]
      : [];
  });
  return `Plan: ${counts.join(', ')}.`;
}

/** Such as `2 created, 1 replaced.` Empty if the plan was. */
export function summariseApplied(report: PlanReport): string {
  return summarisePlan(report);
}

export function summariseRefresh({ changes }: PlanReport): string {
  if (changes.length === 0) return 'Nothing has moved.';
  return `Refresh: ${changes.length} ${changes.length === 1 ? 'instance has' : 'instances have'} changed.`;
}

function renderFields({ fields }: ChangeReport, palette: Palette): string[] {
  const width = Math.min(
    40,
    fields.reduce((widest, field) => Math.max(widest, field.path.length), 0),
  );
  return fields.map((field) => {
    const [before, after] = [field.before, field.after].map((value) => renderValue(value));
    const { sign, colour } =
      ACTIONS[field.before === undefined ? 'create' : field.after === undefined ? 'delete' : 'update'];
    const start = `      ${palette[colour](sign)} ${field.path.padEnd(width)} =`;
    const note = noteOn(field, palette);
    if (sign !== '~') return `${start} ${sign === '+' ? after : before}${note}`;
    const fits = field.path.length + before!.length + after!.length < LINE_WIDTH;
    return fits
      ? `${start} ${before} ${palette.yellow('->')} ${after}${note}`
      : `${start}${note}\n            ${before}\n         ${palette.yellow('->')} ${after}`;
  });
}

function noteOn({ forcesReplacement, uncertain, drift }: FieldReport, palette: Palette): string {
  if (forcesReplacement)
    return palette.red(uncertain ? '  # forces replacement if it differs' : '  # forces replacement');
  return drift ? palette.dim('  # restores drift') : '';
}

export function renderValue(value: Value | undefined): string {
  if (value === undefined) return 'null';
  switch (value.kind) {
    case 'null':
      return 'null';
    case 'unknown':
      return KNOWN_AFTER_APPLY;
    case 'string':
      return value.text === MASK ? MASK : JSON.stringify(value.text);
    case 'list':
      return `[${value.items.map(renderValue).join(', ')}]`;
    case 'map':
      return `{${value.entries.map(([key, child]) => `${/^[\w.-]+$/.test(key) ? key : JSON.stringify(key)}: ${renderValue(child)}`).join(', ')}}`;
    default:
      return value.text;
  }
}
