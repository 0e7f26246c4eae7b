import { readFileSync, truncateSync, statSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { scratchProject, type Project } from '../support/project.js';

const JOURNAL = '.opera/opera.journal';
const TORN_DOWN = ['unbind:app_0>db_0', 'delete:app_0', 'delete:db_0'];
const SECRET = 'otter-plum';
const OUTPUTS = { serial: 1, label: SECRET, size: 2 };

async function deployed(passphrase?: string): Promise<Project> {
  const project = scratchProject();
  project.env.OPERA_PASSPHRASE = passphrase;
  project.service(`
    topology_template:
      inputs:
        label: { type: string, default: none, metadata: { sensitive: true } }
        size: { type: integer, default: 1 }
      node_templates:
        db: { type: Recorded, properties: { label: { get_input: label }, size: { get_input: size } } }
        app: { type: Recorded, properties: { size: { get_attribute: [db, serial] } }, requirements: [uses: db] }
      outputs:
        serial: { value: { get_attribute: [db, serial] } }
        label: { value: { get_attribute: [db, label] } }
        size: { value: { get_attribute: [db, size] } }`);
  await project.ok(`deploy --input label=${SECRET} --input size=2 service.yaml`);
  project.journal();
  return project;
}

/** Flips a bit in the latest text of each document whose key starts so. */
function flip(project: Project, prefix: string): void {
  const bytes = readFileSync(project.path(JOURNAL));
  const offsets = new Map<string, number>();
  for (const head of bytes.toString('latin1').matchAll(/commit \d{15} (\d{15}) (\d{15}) \S{16}\n/g)) {
    let offset = head.index + head[0].length;
    const index = bytes.subarray(offset + Number(head[1])).subarray(0, Number(head[2]));
    for (const [key, length = 0] of JSON.parse(index.toString()) as [string, number?][]) {
      if (key.startsWith(prefix)) offsets.set(key, offset);
      offset += length;
    }
  }
  expect(offsets.size).toBeGreaterThan(0);
  for (const offset of offsets.values()) bytes[offset]! ^= 1;
  project.write(JOURNAL, bytes);
}

const cut = (project: Project): void => truncateSync(project.path(JOURNAL), statSync(project.path(JOURNAL)).size - 30);

const repair = async (project: Project, args = ''): Promise<string> =>
  (await project.exits(0, `state repair ${args}`)).stderr;

async function expectWhole(project: Project): Promise<void> {
  expect([await project.outputs(), await project.planned()]).toEqual([OUTPUTS, []]);
  expect(await project.ok('state repair')).toBe('Nothing is damaged.\n');
  if (project.env.OPERA_PASSPHRASE) expect(Object.values(project.snapshot('.opera')).join()).not.toContain(SECRET);
  await project.ok('undeploy');
  expect(project.journal()).toEqual(TORN_DOWN);
}

describe('repair', () => {
  it('keeps an encrypted state whose journal is cut, also a second time', async () => {
    const project = await deployed('correct horse');
    cut(project);
    const damaged = project.snapshot('.opera');
    expect(await project.fails('state repair', { env: { OPERA_PASSPHRASE: undefined } })).toContain('passphrase');
    expect(project.snapshot('.opera')).toEqual(damaged);
    expect(await repair(project)).toContain('Lost for good: runs/1');
    cut(project);
    await repair(project);
    await expectWhole(project);
  });

  it.each(['records/db_0', 'records/', 'shared/', 'header', 'runs/'])(
    'rebuilds %s with no template on disk',
    async (prefix) => {
      const project = await deployed();
      const files = project.snapshot('.opera/instances');
      project.delete('service.yaml');
      flip(project, prefix);
      expect((await repair(project)).includes('rebuilt from their instance files')).toBe(prefix.startsWith('records'));
      expect(project.snapshot('.opera/instances')).toEqual(files);
      await expectWhole(project);
    },
  );

  it("rebuilds the revision from xOpera's files", async () => {
    const project = await deployed();
    flip(project, 'revisions/1');
    expect(await repair(project)).toContain('rebuilt from service.yaml');
    await expectWhole(project);
  });

  it('asks for the secret inputs when an encrypted journal is gone', async () => {
    const project = await deployed('correct horse');
    project.delete(JOURNAL);
    const damaged = project.snapshot('.opera');
    expect(await project.fails('state repair')).toMatch(/No value is given for label[^]*db_0[^]*state repair service/);
    expect(project.snapshot('.opera')).toEqual(damaged);
    await repair(project, `--input label=${SECRET}`);
    await expectWhole(project);
  });

  it('names a reported secret that went with its record', async () => {
    const project = await deployed('correct horse');
    project.edit('types.yaml', 'serial: { type: integer }', 'serial: { type: integer, metadata: { sensitive: true } }');
    await project.ok('update');
    flip(project, 'records/app_0');
    expect(await repair(project)).toContain('The secret in serial of app_0 is lost');
    expect(await project.json('state show app --show-sensitive')).toMatchObject({ state: 'started', serial: null });
  });

  it.each<[string, string[]]>([
    ['undeploy', TORN_DOWN],
    [`update --input label=${SECRET} --input size=2 moved.yaml`, []],
    ['state repair moved.yaml', []],
  ])("leaves '%s' working when the revision cannot be rebuilt", async (command, steps) => {
    const project = await deployed();
    project.write('moved.yaml', project.read('service.yaml'));
    project.delete('service.yaml');
    flip(project, 'revisions/1');
    expect(await repair(project)).toContain('revision is lost');
    for (const refused of ['outputs', 'state repair'])
      expect(await project.fails(refused)).toContain('state repair service.yaml');
    await project.ok(command);
    expect(project.journal()).toEqual(steps);
    if (steps.length === 0) await expectWhole(project);
  });

  it.each(['revisions/1', 'header', 'shared/'])('is not needed for a clean state when %s is lost', async (prefix) => {
    const project = await deployed('correct horse');
    flip(project, prefix);
    await project.ok(`deploy -cf --input label=${SECRET}`);
    expect(await project.outputs()).toEqual({ ...OUTPUTS, serial: 2 });
  });
});
