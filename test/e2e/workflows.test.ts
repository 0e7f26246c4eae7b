import { describe, expect, it } from 'vitest';
import { scratchProject, type Project } from '../support/project.js';
import { operation } from '../support/recording.js';

/** Nodes `a` (size 1) and `b` (size 2), both in the group `all`, followed by more of the topology. */
function withTopology(rest: string): Project {
  const project = scratchProject({ 'say.sh': 'echo "${words:-}${notification:-}:$id" >>"$PROJECT_DIR/journal"' });
  project.service(`
    node_types:
      Tool:
        derived_from: Service
        interfaces:
          Ops:
            type: tosca.interfaces.Root
            inputs: { id: { type: string, value: { get_attribute: [SELF, tosca_id] } } }
            operations:
              backup: ${operation('backup')}
              alert: ${operation('alert')}
              say: { implementation: say.sh, inputs: { words: { type: string, default: hi } } }
    topology_template:
      node_templates:
        a: { type: Tool, properties: { size: 1 } }
        b: { type: Tool, properties: { size: 2 } }
      groups:
        all: { type: tosca.groups.Root, members: [a, b] }${rest}`);
  return project;
}

async function deployed(rest = ''): Promise<Project> {
  const project = withTopology(rest);
  await project.ok('deploy service.yaml');
  project.journal();
  return project;
}

describe('run', () => {
  it('runs one operation, with typed inputs over its own', async () => {
    const project = await deployed();
    await project.ok('run a Ops.say');
    await project.ok('run b_0 Ops.say --input words=bye');
    expect(await project.fails('run a Ops.sya')).toContain('Ops.say');
    expect(await project.fails('run c Ops.say')).toContain("'c'");
    expect(await project.fails('run a Ops.say --input word=x')).toContain('words');
    expect(project.journal()).toEqual(['hi:a_0', 'bye:b_0']);
    expect(await project.planned()).toEqual([]);
  });

  it('passes workflow inputs, filters steps, and follows on_success and inline', async () => {
    const project = await deployed(`
      workflows:
        nightly:
          inputs: { words: { type: string } }
          steps:
            last: { target: a, activities: [inline: warn] }
            first:
              target: all
              filter: [size: [greater_than: 1]]
              activities: [call_operation: { operation: Ops.say, inputs: { words: { get_input: words } } }]
              on_success: [last]
        warn:
          steps: { only: { target: all, activities: [call_operation: Ops.alert] } }`);
    expect(await project.fails('run nightly')).toContain('--input words=');
    expect(await project.fails('run nihgtly')).toContain('nightly');
    await project.ok('run nightly --input words=night');
    expect(project.journal()).toEqual(['night:b_0', 'alert:a_0', 'alert:b_0']);
  });

  it('checks preconditions, and follows on_failure while still exiting 1', async () => {
    const project = await deployed(`
      workflows:
        guarded:
          preconditions: [{ target: a, condition: [size: [equal: 2]] }]
          steps: { only: { target: a, activities: [call_operation: Ops.backup] } }
        careful:
          steps:
            try: { target: a, activities: [call_operation: Ops.backup], on_success: [next], on_failure: [tell] }
            next: { target: b, activities: [call_operation: Ops.backup] }
            tell: { target: b, activities: [call_operation: Ops.alert] }`);
    expect(await project.fails('run guarded')).toMatch(/precondition/);
    await project.ok('run careful');
    expect(project.journal()).toEqual(['backup:a_0', 'backup:b_0']);
    project.failAt('backup:a_0');
    expect(await project.fails('run careful')).toContain('told to fail');
    expect(project.journal()).toEqual(['alert:b_0']);

    await project.ok('update');
    expect(project.journal()).toEqual([]);
    expect(await project.json('info')).toMatchObject({ status: 'deployed' });
  });
});

describe('deploy and undeploy workflows', () => {
  const WORKFLOWS = `
      workflows:
        deploy:
          steps:
            make_b: { target: b, activities: [delegate: deploy], on_success: [make_a] }
            make_a:
              target: a
              activities:
                - set_state: creating
                - call_operation: Standard.create
                - call_operation: Ops.backup
                - call_operation: Standard.start
                - set_state: started
        undeploy:
          steps:
            save_b: { target: b, activities: [call_operation: Ops.backup, delegate: undeploy], on_success: [drop_a] }
            drop_a: { target: a, activities: [call_operation: Ops.alert, call_operation: Standard.delete] }`;

  it('take over their commands, and resume without repeating what was done', async () => {
    const project = withTopology(WORKFLOWS);
    let mend = project.failAt('start:a_0');
    await project.fails('deploy service.yaml');
    expect(project.journal()).toEqual(['create:b_0', 'configure:b_0', 'start:b_0', 'create:a_0', 'backup:a_0']);
    mend();
    await project.ok('deploy -rf');
    expect(project.journal()).toEqual(['start:a_0']);
    expect(project.attributes('a_0')).toMatchObject({ state: 'started', serial: 1 });
    expect(await project.planned()).toEqual([]);

    mend = project.failAt('delete:a_0');
    await project.fails('undeploy');
    expect(project.journal()).toEqual(['backup:b_0', 'stop:b_0', 'delete:b_0', 'alert:a_0']);
    mend();
    await project.ok('undeploy -rf');
    expect(project.journal()).toEqual(['delete:a_0']);
    expect(await project.json('info')).toMatchObject({ status: 'undeployed' });
  });
});

describe('plan --destroy', () => {
  it('shows the steps of the undeploy workflow in each format', async () => {
    const project = await deployed(`
      workflows:
        undeploy:
          steps: { wipe: { target: all, activities: [call_operation: Ops.backup, delegate: undeploy] } }`);
    for (const format of ['text', 'markdown'])
      expect(await project.ok(`plan --destroy -f ${format}`)).toContain('step wipe of the undeploy workflow will run');
    expect(JSON.parse(await project.ok('plan --destroy -f json')).steps).toEqual([
      { workflow: 'undeploy', step: 'wipe' },
    ]);
  });
});

describe('a deploy workflow that failed', () => {
  it('is cleaned up by undeploy --resume, whose workflow skips what was never begun', async () => {
    const project = withTopology(`
      workflows:
        deploy:
          steps:
            first: { target: a, activities: [call_operation: Standard.create], on_success: [second] }
            second: { target: b, activities: [delegate: deploy] }
        undeploy:
          steps: { only: { target: all, activities: [call_operation: Standard.delete] } }`);
    project.failAt('create:a_0');
    await project.fails('deploy service.yaml');
    await project.ok('undeploy -rf');
    expect(project.journal()).toEqual(['delete:a_0']);
    expect(await project.json('info')).toMatchObject({ status: 'undeployed' });
  });
});

describe('notify', () => {
  const POLICIES = `
      policies:
        - watch:
            type: tosca.policies.Root
            targets: [all]
            triggers:
              tell: { event: news, action: [call_operation: Ops.say] }
              save_big: { event: night, condition: [size: [greater_than: 1]], action: [call_operation: Ops.backup] }
              page_a: { event: night, target_filter: { node: a }, action: [call_operation: Ops.alert] }`;

  it('fires by name or event, on the members of a group that meet the condition', async () => {
    const project = await deployed(POLICIES);
    expect(await project.ok('notify --trigger save_big')).toBe(`[Worker_0]   Notifying a_0
[Worker_0]   Notification on a_0 complete
[Worker_0]   Notifying b_0
[Worker_0]    Calling trigger save_big with event night
[Worker_0]     Executing backup on b_0
[Worker_0]    Calling trigger actions with event night complete
[Worker_0]   Notification on b_0 complete
`);
    await project.ok('notify --event night');
    project.write('alarm.txt', '{{ hot }}');
    await project.ok('notify -e news -n alarm.txt');
    expect(project.journal()).toEqual(['backup:b_0', 'alert:a_0', 'backup:b_0', 'hi{{ hot }}:a_0', 'hi{{ hot }}:b_0']);
    expect(await project.fails('notify -t day')).toContain('The provided trigger or event name does not exist: day.');
  });

  it('puts the node in error when an action fails, and asks before the next', async () => {
    const project = await deployed(POLICIES);
    const mend = project.failAt('alert:a_0');
    await project.fails('notify -t page_a');
    expect(project.attributes('a_0').state).toBe('error');
    mend();
    expect(await project.fails('notify -t page_a')).toContain('--force');
    await project.ok('notify -ft page_a');
    expect(project.attributes('a_0')).toMatchObject({ state: 'started', serial: 1 });
  });
});
