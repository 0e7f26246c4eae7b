import { describe, expect, it } from 'vitest';
import { scratchProject, type Project } from '../support/project.js';
import { operation } from '../support/recording.js';

const play = (...tasks: string[]): string => `- { hosts: all, gather_facts: false, tasks: [${tasks.join(', ')}] }\n`;

/** A project with the one node `it`, whose `create` is as given. */
function creating(create: string, files: Record<string, string>): Project {
  const project = scratchProject(files);
  project.service(`
    node_types:
      Thing:
        derived_from: tosca.nodes.Root
        properties: { note: { type: string, required: false } }
        attributes: { count: { type: integer }, text: { type: string } }
        interfaces: { Standard: { operations: { create: ${create} } } }
    topology_template:
      node_templates: { it: { type: Thing } }`);
  return project;
}

describe('relationship operations', () => {
  const hooks = ['pre_configure', 'post_configure', 'add', 'remove'].flatMap((at) => [`${at}_source`, `${at}_target`]);
  const service = (requirements: string, size = 1): string => `
    relationship_types:
      Full:
        derived_from: Link
        interfaces:
          Configure:
            operations: { ${[...hooks, 'target_changed'].map((name) => `${name}: ${operation(name)}`).join(', ')} }
    topology_template:
      node_templates:
        db: { type: Resizable, properties: { size: ${size} } }
        app: { type: Service, requirements: [${requirements}] }`;
  const FULL = 'uses: { node: db, relationship: Full }';
  const steps = (project: Project): string => project.journal().join(' ').replaceAll(':app_0>db_0', '');

  it("run in xOpera's order, with add, remove and target_changed", async () => {
    const project = scratchProject();
    project.service(service(FULL));
    await project.ok('deploy service.yaml');
    expect(steps(project)).toBe(
      'create:db_0 pre_configure_target post_configure_target create:app_0 pre_configure_source configure:app_0 ' +
        'post_configure_source start:app_0 add_target add_source',
    );
    project.service(service(FULL, 2));
    await project.ok('update');
    expect(steps(project)).toBe('resize:db_0 target_changed');
    await project.ok('undeploy');
    expect(steps(project)).toBe('remove_target remove_source stop:app_0 delete:app_0 delete:db_0');
  });

  it('bind and unbind running nodes without touching them', async () => {
    const project = scratchProject();
    project.service(service(''));
    await project.ok('deploy service.yaml');
    const nodes = project.snapshot('.opera/instances');
    project.journal();
    project.service(service(FULL));
    await project.ok('update');
    expect(steps(project)).toMatch(/^(pre_configure_\w+ ){2}(post_configure_\w+ ){2}add_target add_source$/);
    project.service(service(''));
    await project.ok('update');
    expect(steps(project)).toBe('remove_target remove_source');
    expect(project.snapshot('.opera/instances')).toEqual(nodes);
  });
});

describe('results', () => {
  it('are mapped, stored by name and converted; an unknown one is a warning', async () => {
    const project = creating('{ implementation: p.yaml, outputs: { said: [SELF, text] } }', {
      'p.yaml': play('set_stats: { data: { said: hello, count: "{{ 1 + 1 }}", stray: 1 } }'),
    });
    expect((await project.exits(0, 'deploy service.yaml')).stderr).toMatch(/warning.*stray/i);
    expect(project.attributes('it_0')).toMatchObject({ text: 'hello', count: 2 });
  });

  it('fail the operation when a mapped one is missing', async () => {
    const project = creating('{ implementation: s.sh, outputs: { said: [SELF, text] } }', { 's.sh': 'true' });
    expect(await project.fails('deploy service.yaml')).toContain('said');
    expect(project.attributes('it_0').state).toBe('error');
  });

  it('reach both ends of a relationship, and get_operation_output', async () => {
    const project = scratchProject({
      'token.sh': 'echo token=t-1 >>"$OPERA_OUTPUTS"',
      'join.sh': 'printf "near=%s\\nfar=7\\n" "$token" >>"$OPERA_OUTPUTS"',
    });
    project.service(`
      relationship_types:
        Joins:
          derived_from: Link
          interfaces:
            Configure:
              operations:
                add_target:
                  implementation: join.sh
                  inputs: { token: { type: string, value: { get_operation_output: [TARGET, Standard, start, token] } } }
                  outputs: { near: [SOURCE, label], far: [TARGET, size] }
      topology_template:
        node_templates:
          db: { type: Recorded, interfaces: { Standard: { operations: { start: token.sh } } } }
          app: { type: Recorded, requirements: [uses: { node: db, relationship: Joins }] }
        outputs:
          token: { value: { get_operation_output: [db, Standard, start, token] } }
          near: { value: { get_attribute: [app, label] } }
          far: { value: { get_attribute: [db, size] } }`);
    expect((await project.exits(0, 'deploy service.yaml')).stderr).toBe('');
    expect(await project.outputs()).toEqual({ token: 't-1', near: 't-1', far: 7 });
    expect(await project.planned()).toEqual([]);
  });
});

describe('inputs', () => {
  it('keep their form, expand only template Jinja, and are undefined when unset', async () => {
    const project = scratchProject({
      'in.yaml':
        'text: "{{ 6 * 7 }} $HOME `id`"\nbig: 9007199254740993\nrelease: 1.10\nratio: 1.0\nmode: 0755\nword: yes',
      'p.yaml': play(
        `set_stats: { data: { label: "<{{ [text, big, release, ratio, mode, word, own, unset is defined] | join('|') }}>" } }`,
      ),
    });
    const types = {
      text: 'string',
      big: 'integer',
      release: 'version',
      ratio: 'float',
      mode: 'string',
      word: 'string',
    };
    const each = (value: (name: string, type: string) => string): string =>
      Object.entries(types)
        .map(([name, type]) => `${name}: ${value(name, type)}`)
        .join(', ');
    project.service(`
      topology_template:
        inputs: { ${each((_, type) => `{ type: ${type} }`)} }
        node_templates:
          it:
            type: Recorded
            interfaces:
              Standard:
                operations:
                  start:
                    implementation: p.yaml
                    inputs: { own: '{{ 6 * 7 }}', unset: { get_property: [SELF, size] }, ${each((name) => `{ get_input: ${name} }`)} }`);
    await project.ok('deploy -i in.yaml service.yaml');
    expect(project.attributes('it_0').label).toBe(
      '<{{ 6 * 7 }} $HOME `id`|9007199254740993|1.10|1.0|0755|yes|42|False>',
    );
    expect(await project.planned()).toEqual([]);
  });
});

describe('Jinja in inputs', () => {
  it('needs a choice for a lookup, which is then stored', async () => {
    const project = scratchProject({
      'in.yaml': `text: "{{ lookup('env', 'PROJECT_DIR') }}"`,
      'p.yaml': play('set_stats: { data: { label: "{{ text }}" } }'),
    });
    project.service(`
      topology_template:
        inputs: { text: { type: string } }
        node_templates:
          it:
            type: Recorded
            interfaces: { Standard: { operations: { start: { implementation: p.yaml, inputs: { text: { get_input: text } } } } } }`);
    expect(await project.fails('deploy -i in.yaml service.yaml')).toContain('--inputs-jinja');
    await project.ok('deploy --inputs-jinja on -i in.yaml service.yaml');
    expect([project.attributes('it_0').label, await project.planned('service.yaml')]).toEqual([project.root, []]);
  });
});

describe('failures', () => {
  it("name the instance, the operation, the task and Ansible's message", async () => {
    const project = creating('p.yaml', { 'p.yaml': play('{ name: Mount the disk, fail: { msg: no such disk } }') });
    const stderr = await project.fails('deploy service.yaml');
    for (const part of ['it_0', 'create', 'Mount the disk', 'no such disk', '--resume']) expect(stderr).toContain(part);
    expect(await project.ok('logs it')).toContain('TASK [Mount the disk]');
  });

  it('include a playbook in which no play matched a host', async () => {
    const project = creating('p.yaml', { 'p.yaml': play('debug: {}').replace('all', 'webservers') });
    expect(await project.fails('deploy service.yaml')).toMatch(/no play.*host/i);
  });

  it('include a timeout', async () => {
    const project = creating('{ implementation: { primary: s.sh, timeout: 1 } }', { 's.sh': 'sleep 600' });
    expect(await project.fails('deploy service.yaml')).toMatch(/time/i);
    expect(project.attributes('it_0').state).toBe('error');
    expect(project.snapshot(project.temp)).toEqual({});
  });

  it('are found beforehand by validate --executors', async () => {
    const project = creating('p.yaml', { 'p.yaml': play('no_such_module: {}') });
    expect(await project.fails('validate -e service.yaml')).toContain('no_such_module');
    expect(project.exists('.opera')).toBe(false);
  });
});

describe('artifacts', () => {
  it('are copied to their deploy_path before create, and their bytes are a change', async () => {
    const project = scratchProject({
      'files/app.conf': 'one',
      'read.py': `import os\nprint("label=" + open(os.environ["PROJECT_DIR"] + "/world/app.conf").read() + open("app.conf").read(), file=open(os.environ["OPERA_OUTPUTS"], "a"))`,
    });
    const artifact = `{ type: tosca.artifacts.File, file: files/app.conf, deploy_path: ${project.path('world/app.conf')} }`;
    const create = 'interfaces: { Standard: { operations: { create: read.py } } }';
    project.nodes(`it: { type: Recorded, artifacts: { conf: ${artifact} }, ${create} }`);
    await project.ok('deploy service.yaml');
    expect(project.attributes('it_0').label).toBe('oneone');
    project.write('files/app.conf', 'two');
    expect(await project.planned()).toEqual(['replace:it_0']);
    await project.ok('update');
    expect(project.attributes('it_0').label).toBe('twotwo');
  });
});
