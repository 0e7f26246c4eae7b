import { statSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { scratchProject, type Project } from '../support/project.js';
import { operation } from '../support/recording.js';

const NODES = [
  'db: { type: Resizable, properties: { size: 1, zone: east } }',
  'app: { type: Recorded, properties: { label: old }, requirements: [uses: db] }',
  'other: { type: Recorded, properties: { size: 7 } }',
];

async function deployed(...nodes: string[]): Promise<Project> {
  const project = scratchProject();
  project.nodes(...(nodes.length > 0 ? nodes : NODES));
  await project.ok('deploy service.yaml');
  project.journal();
  return project;
}

describe('plan', () => {
  it('gives reasons and leaves as JSON, and exits 0, 2 or 1 with --detailed-exitcode', async () => {
    const project = await deployed();
    await project.exits(0, 'plan --detailed-exitcode');
    await project.exits(1, 'plan --detailed-exitcode --no-such-flag');
    project.edit('service.yaml', 'east', 'west');
    const { stdout } = await project.exits(2, 'plan --detailed-exitcode --format json');
    const field = { path: 'properties.zone', before: 'east', after: 'west', forces_replacement: true };
    expect(JSON.parse(stdout)).toEqual({
      format_version: 1,
      changes: [
        { id: 'db_0', kind: 'node', action: 'replace', reasons: ['zone is immutable'], fields: [field] },
        { id: 'app_0--db_0', kind: 'relationship', action: 'rebind', reasons: ['db_0 is replaced'], fields: [] },
      ],
    });
  });
});

describe('saved plans', () => {
  it('run their own revision once, though the template was edited or deleted since', async () => {
    const project = await deployed();
    project.edit('service.yaml', 'size: 1', 'size: 2');
    await project.ok('plan --out next.plan');
    expect(statSync(project.path('next.plan')).mode & 0o077).toBe(0);
    project.edit('service.yaml', 'size: 2', 'size: 3');
    project.delete('record.sh', 'types.yaml');
    await project.ok('update --plan next.plan');
    expect([project.journal(), project.attributes('db_0').size]).toEqual([['resize:db_0'], 2]);
    expect(await project.fails('update --plan next.plan')).toMatch(/next\.plan is stale/);
  });

  it('make a first deployment, keep their steering, and undeploy', async () => {
    const project = scratchProject();
    project.nodes(...NODES);
    await project.ok('plan --out first.plan --target db service.yaml');
    expect(project.exists('.opera')).toBe(false);
    await project.ok('update --plan first.plan');
    expect(await project.planned('--destroy --out last.plan')).toEqual(['delete:db_0']);
    await project.ok('update --plan last.plan');
    expect(project.journal()).toEqual(['create:db_0', 'delete:db_0']);
    expect(await project.json('info')).toMatchObject({ status: 'undeployed' });
  });

  it('outlast an idle update, but not one that changed something', async () => {
    const project = await deployed();
    await project.ok('plan --replace other --out a.plan');
    await project.ok('plan --replace app --out b.plan');
    await project.ok('update');
    await project.ok('update --plan a.plan');
    expect(await project.fails('update --plan b.plan')).toMatch(/b\.plan is stale/);
    expect(project.journal()).toEqual(['delete:other_0', 'create:other_0']);
  });

  it('are refused by name when damaged, missing or newer', async () => {
    const project = await deployed();
    await project.ok('plan --replace other --out good.plan');
    const text = project.read('good.plan');
    project.write('cut.plan', text.slice(0, -20));
    project.write('edited.plan', text.replace('other', 'db'));
    project.write('newer.plan', text.replace('"opera_plan":2', '"opera_plan":3'));
    for (const file of ['cut.plan', 'edited.plan', 'newer.plan', 'service.yaml', 'absent.plan'])
      expect(await project.fails(`update --plan ${file}`)).toContain(file);
    expect(project.journal()).toEqual([]);
  });
});

describe('steering', () => {
  it('--target changes a node and what it needs, and leaves the rest pending', async () => {
    const project = await deployed();
    for (const [from, to] of [
      ['size: 1', 'size: 2'],
      ['old', 'new'],
      ['size: 7', 'size: 8'],
    ] as const)
      project.edit('service.yaml', from, to);
    expect((await project.exits(0, 'update --target app')).stderr).toMatch(/other_0.*pending/);
    expect(project.journal()).toEqual([
      'unbind:app_0>db_0',
      'delete:app_0',
      'resize:db_0',
      'create:app_0',
      'bind:app_0>db_0',
    ]);
    expect(await project.planned()).toEqual(['replace:other_0']);
  });

  it('--replace recreates an unchanged node, and rebinds its users', async () => {
    const project = await deployed();
    const app = project.read('.opera/instances/app_0');
    await project.ok('update --replace db');
    expect(project.journal()).toEqual(['unbind:app_0>db_0', 'delete:db_0', 'create:db_0', 'bind:app_0>db_0']);
    expect([project.attributes('db_0').serial, project.read('.opera/instances/app_0')]).toEqual([2, app]);
  });

  it('--on-immutable error runs nothing, and warn applies the rest', async () => {
    const project = await deployed();
    project.edit('service.yaml', 'size: 1, zone: east', 'size: 2, zone: west');
    expect(await project.fails('update --on-immutable error')).toMatch(/zone.*db_0/);
    expect((await project.exits(0, 'update --on-immutable warn')).stderr).toMatch(/zone.*db_0/);
    expect(project.journal()).toEqual(['resize:db_0']);
    expect(project.attributes('db_0')).toMatchObject({ size: 2, zone: 'east' });
    expect(await project.planned()).toEqual(['rebind:app_0--db_0', 'replace:db_0']);
  });

  it('opera.protect holds until an update removes the mark, and a rename runs nothing', async () => {
    const project = await deployed('db: { type: Recorded, metadata: { opera.protect: true } }');
    expect(await project.fails('undeploy')).toContain('opera.protect');
    project.nodes('store: { type: Recorded }');
    expect(await project.fails('update')).toContain('opera.protect');
    project.nodes('store: { type: Recorded, metadata: { opera.renamed_from: db } }');
    await project.ok('update');
    expect(Object.keys(project.snapshot('.opera/instances'))).toEqual(['store_0']);
    expect(project.attributes('store_0').serial).toBe(1);
    await project.ok('undeploy');
    expect(project.journal()).toEqual(['delete:store_0']);
  });
});

describe('diff', () => {
  it("has xOpera's shape", async () => {
    const project = await deployed();
    expect(await project.ok('diff service.yaml')).toBe('{}\n');
    project.edit('service.yaml', 'size: 7', 'size: 8');
    expect(await project.json('diff service.yaml')).toEqual({ nodes: { other: { properties: { size: [7, 8] } } } });
    project.nodes('db: { type: Recorded, properties: { size: 1, zone: west } }', NODES[1]!, 'new: { type: Recorded }');
    expect(await project.json('diff service.yaml')).toMatchObject({
      nodes: {
        added: ['new'],
        deleted: ['other'],
        changed: { db: { properties: { zone: ['east', 'west'] } }, app: { dependencies: ['db'] } },
      },
    });
    expect(await project.json('diff --template-only service.yaml')).not.toHaveProperty('nodes.changed.app');
  });

  it('marks a node that newly requires a replaced one', async () => {
    const project = await deployed();
    project.edit('service.yaml', 'east', 'west');
    project.edit('service.yaml', 'size: 7 }', 'size: 7 }, requirements: [uses: db]');
    expect(await project.json('diff service.yaml')).toMatchObject({
      nodes: { other: { requirements: { added: ['uses'] }, dependencies: ['db'] } },
    });
  });
});

describe('refresh', () => {
  async function watching(type: string): Promise<Project> {
    const project = scratchProject({ 'read.sh': 'cat "$PROJECT_DIR/world" >>"$OPERA_OUTPUTS"', world: 'size=1\n' });
    const look = `Look: { type: tosca.interfaces.Root, operations: { read: ${operation('read', 'read.sh')} } }`;
    project.service(`
      node_types:
        Watched: { derived_from: ${type}, metadata: { opera.refresh: Look.read }, interfaces: { ${look} } }
      topology_template:
        node_templates: { it: { type: Watched, properties: { size: 1 } } }`);
    await project.ok('deploy service.yaml');
    project.journal();
    return project;
  }

  it('plans only assigned leaves, and accepts a value that will not be restored', async () => {
    const project = await watching('Resizable');
    project.write('world', 'size=1\nlabel=theirs\n');
    await project.exits(2, 'refresh --detailed-exitcode');
    expect([project.attributes('it_0').label, await project.planned()]).toEqual(['theirs', []]);
    project.write('world', 'size=5\nlabel=theirs\n');
    await project.ok('refresh');
    expect((await project.exits(0, 'update')).stderr).toMatch(/warning.*size.*accepted/i);
    expect(project.journal()).toEqual(['resize:it_0']);
    await project.exits(0, 'refresh --detailed-exitcode');
    await project.exits(0, 'plan --detailed-exitcode');
  });

  it('never leads to a replacement, but says how to ask for one', async () => {
    const project = await watching('Recorded');
    project.write('world', 'size=5\n');
    await project.ok('refresh');
    expect((await project.exits(0, 'plan --detailed-exitcode')).stderr).toMatch(/size[^]*--replace it/);
  });
});
