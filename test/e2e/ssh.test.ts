import { describe, expect, it, onTestFinished } from 'vitest';
import { playbook } from '../runners/harness.js';
import { scratchProject, type Project } from '../support/project.js';
import { skipWithoutSshd, sparePort, startSshd, type Sshd } from '../support/sshd.js';

const FILES = {
  'where.sh': 'echo "via=$SSH_CONNECTION" >>"$OPERA_OUTPUTS"',
  'where.yaml': `- hosts: all
  gather_facts: false
  tasks:
    - { raw: 'printf %s "$SSH_CONNECTION"', register: said }
    - set_stats: { data: { via: '{{ said.stdout }}' } }`,
};

/** A host on loopback, with a node on it for each implementation. */
function hosted(sshd: Sshd, port: number, implementations: Record<string, string>): Project {
  const project = scratchProject(FILES);
  Object.assign(project.env, { OPERA_SSH_USER: sshd.user, OPERA_SSH_IDENTITY_FILE: sshd.identityFile });
  const nodes = Object.entries(implementations).map(
    ([name, file]) =>
      `${name}: { type: Remote, requirements: [host: machine], interfaces: { Standard: { operations: { create: ${file} } } } }`,
  );
  project.service(`
    node_types:
      Remote: { derived_from: tosca.nodes.SoftwareComponent, attributes: { via: { type: string } } }
    topology_template:
      node_templates:
        machine:
          type: tosca.nodes.Compute
          metadata: { ansible_port: '${port}' }
          attributes: { public_address: 127.0.0.1 }
        ${nodes.join('\n        ')}`);
  return project;
}

async function server(): Promise<Sshd> {
  const sshd = await startSshd();
  onTestFinished(() => sshd.stop());
  return sshd;
}

describe.skipIf(skipWithoutSshd)('over SSH', () => {
  it("trusts a host's first key, refuses another, and forgets it with the node", async () => {
    const sshd = await server();
    const project = hosted(sshd, sshd.port, { played: 'where.yaml', scripted: 'where.sh' });
    await project.ok('deploy service.yaml');
    for (const id of ['played_0', 'scripted_0'])
      expect(project.attributes(id).via).toMatch(new RegExp(` 127.0.0.1 ${sshd.port}$`));

    await sshd.changeHostKey();
    for (const node of ['played', 'scripted'])
      expect(await project.fails(`run ${node} Standard.create`)).toMatch(/host key/i);
    expect(sshd.logins()).toBe(0);
    await project.ok('run scripted Standard.create', { env: { OPERA_SSH_HOST_KEY_CHECKING: 'false' } });
    expect(await project.fails('run scripted Standard.create')).toMatch(/host key/i);

    await project.ok('update --replace machine');
    expect(project.attributes('played_0').state).toBe('started');
    expect(project.snapshot(project.temp)).toEqual({});
  });

  it('keeps a key with its node, so that another machine at its new address is refused', async () => {
    const [sshd, other] = [await server(), await server()];
    const project = hosted(sshd, sshd.port, { played: 'where.yaml', scripted: 'where.sh' });
    await project.ok('deploy service.yaml');
    // The same machine, by another name.
    project.edit('service.yaml', '127.0.0.1', 'LOCALHOST');
    await project.ok('update');
    await project.ok('run scripted Standard.create');

    project.edit('service.yaml', `'${sshd.port}'`, `'${other.port}'`);
    project.env.OPERA_SSH_IDENTITY_FILE = other.identityFile;
    await project.ok('update');
    for (const node of ['played', 'scripted'])
      expect(await project.fails(`run ${node} Standard.create`)).toContain("'opera state trust machine_0'");
    expect(other.logins()).toBe(0);
    await project.ok('state trust machine_0');
    await project.ok('run scripted Standard.create');
    expect(project.attributes('scripted_0').via).toMatch(new RegExp(` ${other.port}$`));
  });

  it.each(['where.sh', 'where.yaml'])('keeps a folder from which %s reaches its host by hand', async (file) => {
    const sshd = await server();
    const project = hosted(sshd, sshd.port, { app: file });
    const task = `echo "$SSH_CONNECTION" >>${project.path('seen')}; exit 3`;
    project.write(file, file.endsWith('.sh') ? task : playbook([{ raw: task }]));
    const command = /by hand:\n +(.*)/.exec(await project.fails('deploy service.yaml --keep-workdir'))![1]!;
    project.delete('seen');
    expect((await project.spawn('sh', ['-c', command]).result).status).toBe(file.endsWith('.sh') ? 3 : 2);
    expect(project.read('seen')).toMatch(new RegExp(` 127.0.0.1 ${sshd.port}\n$`));
  });

  it('says when a host is unreachable, and resumes once its port is mended', async () => {
    const [sshd, closed] = [await server(), await sparePort()];
    const project = hosted(sshd, closed, { scripted: 'where.sh' });
    expect(await project.fails('deploy service.yaml')).toMatch(/scripted_0[^]*reach/);
    project.edit('service.yaml', `'${closed}'`, `'${sshd.port}'`);
    await project.ok('update');
    expect(project.attributes('scripted_0').state).toBe('started');
  });
});
