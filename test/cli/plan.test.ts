import { Ajv } from 'ajv';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import schema from '../../schemas/plan.json' with { type: 'json' };
import { diffLines } from '../../src/cli/render/line-diff.js';
import { PLAIN } from '../../src/cli/render/palette.js';
import { renderReport } from '../../src/cli/render/report.js';
import { warning } from '../../src/diagnostics/diagnostic.js';
import type { ChangeReport } from '../../src/engine/plan-report.js';
import { fromPlain, type Plain } from '../../src/values/plain.js';
import { scratchProject } from '../support/project.js';

const conforms = new Ajv({ allErrors: true }).compile(schema);

const template = (nodes: string): string => `
  node_types:
    Watched:
      derived_from: Resizable
      metadata: { opera.refresh: Ops.read }
      properties:
        token: { type: string, metadata: { sensitive: true } }
      interfaces: { Ops: { operations: { read: read.sh } } }
    Reader:
      derived_from: Recorded
      interfaces: { Standard: { inputs: { seen: { type: integer, value: { get_attribute: [db, serial] } } } } }
  topology_template:
    node_templates:
      reader: { type: Reader, requirements: [uses: db] }${nodes}`;

const BEFORE = template(`
      db: { type: Recorded, properties: { zone: a } }
      api: { type: Watched, properties: { size: 1, token: hunter2 } }
      old: { type: Recorded }
      former: { type: Recorded }`);

const AFTER = template(`
      db: { type: Recorded, properties: { zone: b } }
      api: { type: Watched, properties: { size: 1, token: hunter3 } }
      latter: { type: Recorded, metadata: { opera.renamed_from: former } }
      new: { type: Recorded, properties: { label: hi }, requirements: [uses: api] }`);

describe('real plans and refreshes', () => {
  it('conform to the schema, and read well, for every action', async () => {
    const project = scratchProject({ 'read.sh': 'echo size=9 >>"$OPERA_OUTPUTS"' });
    const checked = async (args: string): Promise<string> => {
      const document = await project.json(args);
      expect(conforms(document), JSON.stringify(conforms.errors)).toBe(true);
      return JSON.stringify(document);
    };
    project.service(BEFORE);
    await project.ok('deploy -w 4 service.yaml');
    expect(await checked('plan')).toContain('"changes":[]');
    expect(await checked('refresh')).toContain('"attributes.size"');
    expect(await checked('plan --destroy')).toContain('"delete"');
    project.service(AFTER);
    expect(await checked('plan --target new')).toContain('"warnings"');

    const full = await checked('plan');
    const { change, field } = schema.definitions;
    const words = [...change.properties.action.enum, ...Object.keys({ ...change.properties, ...field.properties })];
    const fleet = (keys: string): string =>
      `app: { type: Recorded, instance_count: 2, metadata: { opera.batch: 1, ${keys} } }`;
    const rolling = scratchProject();
    rolling.nodes(fleet(''), 'kept: { type: Recorded, metadata: { opera.retain: true } }');
    await rolling.ok('deploy service.yaml');
    rolling.nodes(fleet('opera.create_before_destroy: true'));
    for (const name of Object.keys(rolling.snapshot()).filter((path) => /^\w+\.sh$/.test(path)))
      rolling.write(name, `${rolling.read(name)}\n# edited`);
    const rollout = await rolling.json('plan');
    expect(conforms(rollout), JSON.stringify(conforms.errors)).toBe(true);
    expect(words.filter((word) => !(full + JSON.stringify(rollout)).includes(`"${word}"`))).toEqual([]);
    expect(conforms(JSON.parse(full.replace('"rebind"', '"explode"')))).toBe(false);
    expect(`\n${await project.ok('plan')}`).toMatchInlineSnapshot(`
      "
        - old_0 (Recorded) will be deleted
            # it is no longer in the template

        > latter_0 (Recorded) will be renamed
            # it was former_0

      -/+ db_0 (Recorded) will be replaced
            ~ properties.zone = "a" -> "b"  # forces replacement

      -/+ reader_0 (Reader) may be replaced
            ~ interfaces.Standard.operations.create.inputs.seen = 1 -> (known after apply)  # forces replacement if it differs

      <-> reader_0--db_0 (Link) will be unbound and bound again
            # db_0 is replaced

        ~ api_0 (Watched) will be updated in place
            ~ properties.token = (sensitive) -> (sensitive)
            ~ properties.size  = 9 -> 1  # restores drift

        + new_0 (Recorded) will be created
            + properties.label = "hi"

        + new_0--api_0 (Link) will be bound

      Plan: 1 to create, 1 to update, 2 to replace (1 conditional), 1 to delete, 1 to rename, 1 to bind, 1 to rebind.
      "
    `);
  });
});

describe('long values', () => {
  const changeOf = (before: Plain | undefined, after: Plain): ChangeReport => {
    const values = { before: before === undefined ? undefined : fromPlain(before), after: fromPlain(after) };
    const fields = [{ path: 'p', ...values, forcesReplacement: false, sensitive: false }];
    return { id: 'a_0', kind: 'node', type: 'T', action: 'update', conditional: false, reasons: [], fields };
  };
  const render = (format: string, ...changes: ChangeReport[]): string =>
    renderReport({ changes, warnings: [warning('any', 'Mind <b>')] }, 'plan', format, PLAIN);

  it('are shown line by line, with only real changes marked in Markdown', () => {
    const text = changeOf('1\n2\n3\n- 4\n```\nold\n', '1\n2\n3\n- 4\n```\nnew\n');
    const data = changeOf(undefined, { first: 'x'.repeat(50), second: ['y'.repeat(50)] });
    expect(`\n${render('markdown', text, data)}`).toMatchInlineSnapshot(`
      "
      ### Plan: 0 to create, 2 to update, 0 to replace, 0 to delete.

      > **Warning:** Mind \\<b\\>.

      \`\`\`\`diff
      !   ~ a_0 (T) will be updated in place
      !       ~ p = <<EOT
                    # 3 unchanged lines
                    - 4
                    \`\`\`
      -             old
      +             new
                EOT

      !   ~ a_0 (T) will be updated in place
      +         p = {
      +             first: "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
      +             second: ["yyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy"]
                }
      \`\`\`\`"
    `);
  });

  it('are quoted when only the last line break differs', () => {
    expect(render('text', changeOf('a\nb', 'a\nb\n'))).toMatch(/- "a\\nb"\n +\+ "a\\nb\\n"/);
  });

  it('are folded and cut to the size of a comment', () => {
    const markdown = render('markdown', ...Array.from({ length: 3000 }, (_, index) => changeOf(-1, index)));
    expect(markdown.length).toBeLessThan(65_536);
    expect(markdown).toMatch(/3000 to update[^]*leaves out \d+ changes[^]*<details>/);
  });

  it('have a diff from which both sides can be read', () => {
    const lines = fc.array(fc.constantFrom('a', 'b', 'c'));
    fc.assert(
      fc.property(lines, lines, (before, after) => {
        const without = (sign: string): string[] =>
          diffLines(before, after).flatMap((edit) => (edit.sign === sign ? [] : edit.text));
        expect([without('+'), without('-')]).toEqual([before, after]);
      }),
    );
  });
});
