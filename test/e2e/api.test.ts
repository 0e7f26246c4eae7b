import { expect, it } from 'vitest';
import { deploy, plan, undeploy } from '../../src/index.js';
import { scratchProject } from '../support/project.js';

async function deployed() {
  const project = scratchProject({ 'state/.keep': '' });
  project.service(`
    topology_template:
      inputs: { size: { type: integer, default: 1 } }
      node_templates:
        db: { type: Recorded, properties: { size: { get_input: size } } }`);
  const options = { instancePath: project.path('state'), env: project.environment() };
  await deploy({ ...options, template: project.path('service.yaml'), inputs: { size: 2 } });
  project.journal();
  return { project, options };
}

it('undeploy puts its plan to confirm, and obeys the answer', async () => {
  const { project, options } = await deployed();
  const asked: unknown[] = [];
  const declined = undeploy({ ...options, confirm: async ({ plan }) => (asked.push(plan?.changes), false) });
  await expect(declined).rejects.toMatchObject({ diagnostics: [{ code: 'declined' }] });
  expect([asked, project.journal()]).toMatchObject([[[{ id: 'db_0', action: 'delete' }]], []]);
  await undeploy({ ...options, confirm: async () => true });
  expect(project.journal()).toEqual(['delete:db_0']);
});

it('an input that is undefined is not given', async () => {
  const { options } = await deployed();
  const unset = { size: undefined, unknown: undefined };
  expect((await plan({ ...options, inputs: unset, inputTexts: unset })).changes).toEqual([]);
});
