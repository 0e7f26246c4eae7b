import { Ajv } from 'ajv';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { nameInstances } from '../../src/cli/render/like-instances.js';
import { PLAIN } from '../../src/cli/render/palette.js';
import { renderReport } from '../../src/cli/render/report.js';
import { warning } from '../../src/diagnostics/diagnostic.js';
import type { ChangeReport, PlanReport } from '../../src/engine/plan-report.js';
import { UNKNOWN, string } from '../../src/values/value.js';
import { withRig } from '../planner/rig.js';
import { hostedOn, props, template } from '../planner/template.js';

const shown = (report: PlanReport, format = 'text'): string => renderReport(report, 'plan', format, PLAIN);

test('instances of one template with the same change are shown once', () =>
  withRig(async (rig) => {
    const fleet = (port: number): string =>
      template([
        `vm: Plain, occurrences: [1, 5], instance_count: 5, ${props(`port: ${port}`)}`,
        `app: Plain, ${hostedOn('vm')}`,
      ]);
    rig.write('service.yaml', fleet(80));
    await rig.deploy();
    rig.write('service.yaml', fleet(81));
    expect(shown(await rig.plan())).toBe(`-/+ vm_0 to vm_4 (5 of Plain) will be replaced
      ~ properties.port = 80 -> 81  # forces replacement

-/+ app_0 to app_4 (5 of Plain) will be replaced
      # its host vm_* is replaced

Plan: 0 to create, 0 to update, 10 to replace, 0 to delete.`);
  }));

test('many like changes are shown once, though each had a value of its own before', () => {
  const change = (index: number): ChangeReport => ({
    id: `front_0--app_${index}`,
    kind: 'relationship',
    type: 'Routes',
    action: 'rebind',
    conditional: false,
    reasons: [],
    fields: [{ path: 'url', before: string(`u${index}`), after: UNKNOWN, forcesReplacement: false, sensitive: false }],
  });
  const planOf = (count: number) =>
    shown({ changes: Array.from({ length: count }, (_, index) => change(index)), warnings: [] });
  expect(planOf(50).match(/url = .*/g)).toEqual(['url = (differs by instance) -> (known after apply)']);
  expect(planOf(2).match(/url = \S*/g)).toEqual(['url = "u0"', 'url = "u1"']);
});

test('a run of instances names none that lacks the change', () => {
  expect(nameInstances([10, 0, 1, 2, 3, 5, 6].map((index) => `a_${index}`))).toBe('a_0 to a_3, a_5, a_6, a_10');
  expect(nameInstances([0, 1, 2, 3].map((index) => `a_${index}--b_0`))).toBe('a_0--b_0 to a_3--b_0');
});

test('a diff shows each edited file once, with its secrets masked unless they are asked for', () =>
  withRig(async (rig) => {
    const node = `Plain, ${props('disk: { device: a, key: hunter22 }')}`;
    rig.write('service.yaml', template([`a: ${node}`, `b: ${node}`]));
    await rig.deploy();
    rig.write('op.yaml', 'first\nlogin hunter22\n');
    const report = await rig.plan({ diff: true });
    expect(shown(report).split('\n\n').slice(-3)).toEqual([
      expect.stringContaining('  = b_0: recorded, with no operation\n'),
      '  ~ file op.yaml\n        first\n      + login (sensitive)',
      'Plan: 0 to create, 0 to update, 2 to replace, 0 to delete, 6 edits to record.',
    ]);
    const document = JSON.parse(shown(report, 'json'));
    expect(document.diffs).toEqual([{ file: 'op.yaml', lines: [' first', '+login (sensitive)'] }]);
    expect(new Ajv().validate(JSON.parse(readFileSync('schemas/plan.json', 'utf8')), document)).toBe(true);
    expect(shown(await rig.plan({ diff: true, showSensitive: true }))).toContain('+ login hunter22');

    rig.write('op.yaml', '\0');
    expect(shown(await rig.plan({ diff: true }))).toContain('# it is not text');
  }));

test('Markdown fits a comment, and warnings leave room for the rest', () => {
  const warnings = Array.from({ length: 2000 }, (_, index) => warning('immutable', `${'é'.repeat(50)} ${index}`));
  const lines = Array.from({ length: 5000 }, (_, index) => `line ${index}`).join('\n');
  const markdown = shown(
    { changes: [], warnings, diffs: [{ path: 'a', kind: 'text', before: '', after: lines }] },
    'markdown',
  );
  expect(Buffer.byteLength(markdown)).toBeLessThan(65_536);
  expect(markdown).toMatch(/leaves out \d+ warnings.*line 199\n.*# and 4800 more lines/s);
});
