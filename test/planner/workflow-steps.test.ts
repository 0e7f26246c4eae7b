import { expect, test } from 'vitest';
import { withRig, type Rig } from './rig.js';
import { needs, props, template } from './template.js';

const BY_HAND = 'call_operation: Standard.create, set_state: started';

function write(rig: Rig, web: string, db = 'Plain', build = 'delegate: deploy'): void {
  const workflows = `  workflows:
    deploy:
      steps:
        first: { target: web, activities: [${build}, call_operation: Manage.read], on_success: [second] }
        second: { target: db, activities: [${build}, call_operation: Manage.read], on_failure: [tidy] }
        tidy: { target: web, activities: [] }
    undeploy:
      steps:
        save: { target: db, activities: [call_operation: Manage.apply, delegate: undeploy] }
`;
  rig.write('service.yaml', template([`web: ${web}`, `db: ${db}`]) + workflows);
}

async function failAtLastStep(rig: Rig): Promise<void> {
  const mend = rig.breakOn('read:db_0');
  await expect(rig.deploy()).rejects.toThrow('told to fail');
  mend();
  rig.ran();
}

const steps = async (rig: Rig): Promise<string[] | undefined> => (await rig.plan()).steps?.map(({ step }) => step);

test('the plan lists the steps that are still to run', () =>
  withRig(async (rig) => {
    write(rig, 'Plain');
    expect(await steps(rig)).toEqual(['first', 'second']);
    await failAtLastStep(rig);
    expect([await rig.planned(), await steps(rig)]).toEqual(['', ['second']]);
    await rig.update();
    expect([rig.ran(), await steps(rig)]).toEqual(['read:db_0', undefined]);
  }));

test.each([
  ['an update in place', `Mutable, ${props('mode: b')}`, undefined, 'apply:web_0 read:db_0'],
  ['a replacement', `Mutable, ${props('port: 81')}`, undefined, 'delete:web_0 create:web_0 read:web_0 read:db_0'],
  ['one built by calls', `Mutable, ${props('port: 81')}`, BY_HAND, 'delete:web_0 create:web_0 read:web_0 read:db_0'],
])('a failed step survives %s, and nothing runs twice', (_, web, build, expected) =>
  withRig(async (rig) => {
    write(rig, 'Mutable', 'Plain', build);
    await failAtLastStep(rig);
    write(rig, web, 'Plain', build);
    await rig.update();
    expect(rig.ran()).toBe(expected);
    expect(await rig.plan()).toEqual({ changes: [], warnings: [] });
  }),
);

test.each(['delegate: deploy', BY_HAND])(
  'a node that was built by [%s], and stopped since, is started again',
  (build) =>
    withRig(async (rig) => {
      write(rig, 'Full', 'Plain', build);
      await failAtLastStep(rig);
      write(rig, `Full, ${props('port: 81')}`, 'Plain', build);
      const mend = rig.breakOn('stop:web_0');
      await expect(rig.update()).rejects.toThrow('told to fail');
      mend();
      rig.ran();
      write(rig, 'Full', 'Plain', build);
      await rig.update();
      expect([rig.ran(), await rig.planned()]).toEqual(['start:web_0 read:db_0', '']);
    }),
);

test('a node that the workflow itself has stopped is started by its own step', () =>
  withRig(async (rig) => {
    const build =
      'delegate: deploy, call_operation: Standard.stop, call_operation: Manage.read, call_operation: Standard.start';
    writeSeed(rig, build);
    await failAtLastStep(rig);
    await rig.update();
    expect(rig.ran()).toBe('read:db_0 start:db_0');
  }));

test('a node that is gone while a workflow is unfinished is built again, and takes its steps again', () =>
  withRig(async (rig) => {
    write(rig, 'Plain');
    await failAtLastStep(rig);
    rig.behave = ({ instance }) => ({ opera_exists: instance !== 'web_0' });
    await rig.refresh();
    rig.behave = () => undefined;
    rig.ran();
    expect(await steps(rig)).toEqual(['first', 'second']);
    await rig.update();
    expect([rig.ran(), await rig.planned()]).toEqual(['create:web_0 read:web_0 read:db_0', '']);
  }));

test('a binding that was added while a workflow is unfinished, and failed, is finished by the retry', () =>
  withRig(async (rig) => {
    write(rig, 'Plain');
    await failAtLastStep(rig);
    write(rig, 'Plain', `Plain, ${needs('web', 'Bound')}`);
    const mend = rig.breakOn('add_target:db_0--web_0');
    await expect(rig.update()).rejects.toThrow('told to fail');
    mend();
    await rig.update();
    expect([rig.ran(), await rig.planned()]).toEqual(['add_target:db_0--web_0 read:db_0', '']);
  }));

test('a failed step survives an update of one target', () =>
  withRig(async (rig) => {
    write(rig, 'Mutable');
    await failAtLastStep(rig);
    write(rig, `Mutable, ${props('mode: b')}`);
    await rig.update({ targets: ['web'] });
    expect([rig.ran(), await steps(rig)]).toEqual(['apply:web_0', ['second']]);
    expect(rig.warnings).toContain('The rest of the deploy workflow stays pending');
    await rig.update();
    expect(rig.ran()).toBe('read:db_0');
  }));

test("a replacement warns of the workflows' calls that it passes over", () =>
  withRig(async (rig) => {
    write(rig, 'Plain');
    await rig.deploy();
    expect((await rig.plan({ replace: ['db'] })).warnings.map(({ hint }) => hint)).toEqual([
      "If that is needed, run 'opera run db_0 Manage.apply' before the update.",
      "If that is needed, run 'opera run db_0 Manage.read' after the update.",
    ]);
  }));

test('an undeploy that fails calls off the unfinished workflow, so the next deploy builds what was deleted', () =>
  withRig(async (rig) => {
    write(rig, 'Plain', 'Plain', BY_HAND);
    await failAtLastStep(rig);
    const mend = rig.breakOn('delete:db_0');
    await expect(rig.undeploy({ resume: true })).rejects.toThrow('told to fail');
    mend();
    expect(await steps(rig)).not.toEqual(['second']);
    await rig.update();
    expect(await rig.plan()).toEqual({ changes: [], warnings: [] });
  }));

test('a resumed workflow leaves no step behind', () =>
  withRig(async (rig) => {
    write(rig, 'Plain');
    await failAtLastStep(rig);
    await rig.deploy({ resume: true });
    expect([rig.ran(), await steps(rig)]).toEqual(['read:db_0', undefined]);
  }));

test('an update of one target edits no other node while a workflow is unfinished', () =>
  withRig(async (rig) => {
    write(rig, 'Mutable', 'Mutable');
    await failAtLastStep(rig);
    write(rig, `Mutable, ${props('mode: b')}`, `Mutable, ${props('mode: b')}`);
    await rig.update({ exclude: ['db'] });
    expect(rig.ran()).toBe('apply:web_0');
  }));

test('a workflow finishes a part-built node whose edit stays pending', () =>
  withRig(async (rig) => {
    write(rig, 'Plain', 'Full');
    const mend = rig.breakOn('start:db_0');
    await expect(rig.deploy()).rejects.toThrow('told to fail');
    mend();
    write(rig, 'Plain', `Full, ${props('port: 81')}`);
    await rig.update({ onImmutable: 'warn' });
    expect([await rig.planned(), await steps(rig)]).toEqual(['replace:db_0', undefined]);
  }));

test('a workflow finishes a part-built node with the value that it read, if the new one stays pending', () =>
  withRig(async (rig) => {
    const reader = `Full, ${props('mode: { get_property: [web, mode] }')}`;
    write(rig, `Mutable, ${props('mode: a')}`, reader);
    const mend = rig.breakOn('start:db_0');
    await expect(rig.deploy()).rejects.toThrow('told to fail');
    mend();
    write(rig, `Mutable, ${props('mode: b')}`, reader);
    await rig.update({ onImmutable: 'warn' });
    const { inputs } = rig.performed.findLast(({ operation }) => operation === 'start')!;
    expect([inputs.mode, await rig.planned()]).toEqual(['a', 'replace:db_0']);
  }));

test.each([
  [BY_HAND, 'create:web_0 apply:web_0 read:web_0'],
  [`${BY_HAND.replace(',', ', call_operation: Standard.start,')}`, 'create:web_0 start:web_0 apply:web_0 read:web_0'],
])('a node that a workflow starts by %s is checked once', (build, ran) =>
  withRig(async (rig) => {
    write(rig, 'Full, metadata: { opera.check: Manage.apply }', 'Full', build);
    await rig.deploy();
    expect(rig.ran()).toMatch(new RegExp(`^${ran} create:db_0`));
  }),
);

test('a filter that cannot be evaluated skips its step, and says why', () =>
  withRig(async (rig) => {
    const step = `{ target: a, filter: [url: [equal: x]], activities: [call_operation: Manage.read] }`;
    const nodes = ['b: Plain', `a: Plain, attributes: { url: { token: [{ get_attribute: [b, url] }, ':', 3] } }`];
    rig.write('service.yaml', `${template(nodes)}  workflows: { look: { steps: { only: ${step} } } }\n`);
    rig.behave = ({ instance }) => (instance === 'b_0' ? { url: 'told' } : undefined);
    await rig.deploy();
    rig.ran();
    await rig.workflow('look');
    expect([rig.ran(), rig.warnings.at(-1)]).toEqual(['', expect.stringMatching(/cannot be evaluated.*past the last/)]);
  }));

const [APPLY, READ] = ['call_operation: Manage.apply', 'call_operation: Manage.read'];
const applyIn = (mode: string): string => `call_operation: { operation: Manage.apply, inputs: { mode: ${mode} } }`;

function writeSeed(rig: Rig, activities: string): void {
  const workflows = `  workflows:
    deploy:
      steps:
        build: { target: db, activities: [delegate: deploy], on_success: [seed] }
        seed: { target: db, activities: [${activities}] }
    inner: { steps: { only: { target: db, activities: [${APPLY}] } } }
`;
  const inputs = 'interfaces: { Manage: { inputs: { mode: none } } }';
  rig.write('service.yaml', template([`db: Full, ${inputs}`]) + workflows);
}

test.each([
  ['a finished one is removed', `${APPLY}, ${READ}`, READ, 'read:db_0'],
  ['one is put first', `${APPLY}, ${READ}`, `${applyIn('a')}, ${READ}, ${APPLY}`, 'apply:db_0 read:db_0'],
  ['they change places', `${APPLY}, ${READ}`, `${READ}, ${APPLY}`, 'read:db_0'],
  ['a like one is added', `${APPLY}, ${READ}`, `${READ}, ${APPLY}, ${APPLY}`, 'read:db_0 apply:db_0'],
  ['an inlined workflow moves', `inline: inner, ${READ}`, `${READ}, inline: inner`, 'read:db_0'],
  ['one with other inputs goes', `${applyIn('a')}, ${READ}, ${applyIn('b')}`, applyIn('b'), 'apply:db_0'],
])('just the unfinished activities of a step run after %s', (_, before, after, ran) =>
  withRig(async (rig) => {
    writeSeed(rig, before);
    await failAtLastStep(rig);
    writeSeed(rig, after);
    expect(await steps(rig)).toEqual(['seed']);
    await rig.update();
    expect([rig.ran(), await steps(rig)]).toEqual([ran, undefined]);
  }),
);

test.each([
  ['unchanged', `${applyIn('a')}, inline: inner, ${READ}`],
  ['edited', `${READ}, inline: inner`],
])('notes by position count as finished in a workflow that is %s', (_, after) =>
  withRig(async (rig) => {
    writeSeed(rig, `${applyIn('a')}, inline: inner, ${READ}`);
    await failAtLastStep(rig);
    const [key, text] = [...rig.store.documents].find(([, each]) => each.includes('"doneSteps"'))!;
    const doneSteps = ['deploy/build/0', 'deploy/seed/0', 'deploy/seed/1/only/0'];
    rig.store.documents.set(key, text.replace(/"doneSteps":\s*\[.*?\]/s, `"doneSteps":${JSON.stringify(doneSteps)}`));
    writeSeed(rig, after);
    await rig.update();
    expect(rig.ran()).toBe('read:db_0');
  }),
);

const [CREATE, DELETE] = ['call_operation: Standard.create', 'call_operation: Standard.delete'];
const BOUND = ['db: Plain', `api: Plain, ${needs('db', 'Bound')}`];

/** Each step is a target and its activities, and leads to the next. */
function writeChain(rig: Rig, name: string, nodes: string[], ...chain: [string, string][]): void {
  const lines = chain.map(([target, activities], at) => {
    const next = at + 1 < chain.length ? `s${at + 1}` : '';
    return `s${at}: { target: ${target}, activities: [${activities}], on_success: [${next}] }`;
  });
  rig.write('service.yaml', `${template(nodes)}  workflows: { ${name}: { steps: { ${lines.join(', ')} } } }\n`);
}

const warned = async (rig: Rig, destroy = false): Promise<string[]> =>
  (await rig.plan({ destroy })).warnings.map(({ message }) => message);

test.each([false, true])('the plan and the run warn of what a deploy workflow leaves out (clean: %s)', (cleanState) =>
  withRig(async (rig) => {
    writeChain(rig, 'deploy', BOUND, ['api', CREATE]);
    const expected = [
      'The deploy workflow runs no operation on db_0, which will count as started all the same',
      'The deploy workflow does not run Configure.add_target on api_0--db_0, which will count as bound all the same',
    ];
    expect(await warned(rig)).toEqual(expected);
    expect((await rig.plan()).warnings[1]?.hint).toContain("'opera run api_0--db_0 Configure.add_target' after");
    await rig.deploy({ cleanState });
    expect(rig.warnings).toEqual(expected);
  }),
);

test.each([DELETE, `${DELETE}, delegate: undeploy`])('the plan and the run warn that [%s] unbinds nothing', (drop) =>
  withRig(async (rig) => {
    writeChain(rig, 'undeploy', BOUND, ['api', drop], ['db', DELETE]);
    await rig.deploy();
    const expected = [expect.stringContaining('does not run Configure.remove_target on api_0--db_0')];
    expect(await warned(rig, true)).toEqual(expected);
    await rig.undeploy();
    expect(rig.warnings).toEqual(expected);
  }),
);

test.each<[string, string]>([
  ['api', 'delegate: deploy'],
  ['api, target_relationship: dependency', 'call_operation: Configure.add_target'],
])('a binding that a step on %s makes is not warned of, in a resume either', (target, activities) =>
  withRig(async (rig) => {
    writeChain(rig, 'deploy', BOUND, ['db', CREATE], ['api', CREATE], [target, activities], ['db', READ]);
    await failAtLastStep(rig);
    await rig.update();
    expect([rig.ran(), rig.warnings]).toEqual(['read:db_0', []]);
  }),
);

test('a workflow ends under --target, though a node that has left the template is half torn down', () =>
  withRig(async (rig) => {
    const build = 'delegate: deploy';
    writeChain(rig, 'deploy', ['old: Full', 'db: Plain'], ['old', build], ['db', `${build}, ${READ}`]);
    await failAtLastStep(rig);
    writeChain(rig, 'deploy', ['db: Plain'], ['db', `${build}, ${READ}`]);
    const mend = rig.breakOn('stop:old_0');
    await expect(rig.update()).rejects.toThrow('told to fail');
    mend();
    await rig.update({ targets: ['db'] });
    expect([await rig.planned(), await steps(rig)]).toEqual(['delete:old_0', undefined]);
  }));

test('a workflow goes on after the edits of a target, though a node that has left the template stays', () =>
  withRig(async (rig) => {
    const build = 'delegate: deploy';
    writeChain(rig, 'deploy', ['old: Plain', 'db: Mutable'], ['old', build], ['db', `${build}, ${READ}`]);
    await failAtLastStep(rig);
    writeChain(rig, 'deploy', [`db: Mutable, ${props('mode: b')}`], ['db', `${build}, ${READ}`]);
    await rig.update({ targets: ['db'] });
    expect([rig.ran(), await rig.planned(), await steps(rig)]).toEqual([
      'apply:db_0 read:db_0',
      'delete:old_0',
      undefined,
    ]);
  }));

test('a node that a workflow never starts must pass its check, which alone is repeated', () =>
  withRig(async (rig) => {
    writeChain(rig, 'deploy', ['db: Plain, metadata: { opera.check: Manage.read }'], ['db', CREATE]);
    await failAtLastStep(rig);
    expect(await rig.planned()).toBe('create:db_0');
    await rig.update();
    expect([rig.ran(), await rig.planned(), rig.attribute('db_0', 'state')]).toEqual(['read:db_0', '', 'started']);
  }));

const destroySteps = async (rig: Rig, targets?: string[]): Promise<string[] | undefined> =>
  (await rig.plan({ destroy: true, targets })).steps?.map(({ step }) => step);

test('a plan to destroy lists the steps of the undeploy workflow that will run', () =>
  withRig(async (rig) => {
    const nodes = ['a: Plain', 'b: Plain', 'kept: Plain, metadata: { opera.retain: true }'];
    const drop = `${APPLY}, delegate: undeploy`;
    writeChain(rig, 'undeploy', nodes, ['a', drop], ['kept', drop], ['b', drop]);
    await rig.deploy();
    expect([await destroySteps(rig), await destroySteps(rig, ['a'])]).toEqual([['s0', 's2'], undefined]);
    const mend = rig.breakOn('delete:b_0');
    await expect(rig.undeploy()).rejects.toThrow('told to fail');
    mend();
    rig.ran();
    expect(await destroySteps(rig)).toEqual(['s2']);
    expect((await rig.undeploy({ resume: true })).steps).toEqual([{ workflow: 'undeploy', step: 's2' }]);
    expect([rig.ran(), await destroySteps(rig)]).toEqual(['delete:b_0', undefined]);
  }));
