import { describe, expect, it } from 'vitest';
import { scratchProject } from '../support/project.js';

const VM = 'vm: { type: Compute }';
const APP = 'app: { type: SoftwareComponent, requirements: [host: vm, dependency: db] }';

describe('graph', () => {
  it('nests what is hosted, and creates no state', async () => {
    const project = scratchProject();
    project.nodes(VM, APP, 'db: { type: Recorded }');
    const lines = (await project.ok('graph service.yaml')).split('\n');
    expect(lines.slice(0, 7)).toEqual([
      'flowchart LR',
      '  subgraph n0["<b>vm_0</b> Compute · create"]',
      '    n1("<b>app_0</b><br>SoftwareComponent · create")',
      '  end',
      '  n2("<b>db_0</b><br>Recorded · create")',
      '  n1 -->|"dependency"| n2',
      '  subgraph legend["Legend"]',
    ]);
    expect(await project.fails('graph')).toContain('opera deploy');
    expect(project.exists('.opera')).toBe(false);
  });

  it('colours by state or by plan, deleted instances too', async () => {
    const project = scratchProject();
    const captions = async (args: string): Promise<string[]> =>
      [...(await project.ok(args)).matchAll(/<b>(\w+)<.*· ([\w ]+)"/g)].map(([, id, standing]) => `${id} ${standing}`);
    project.nodes('old: { type: Recorded }', VM, 'db: { type: Recorded }', APP);
    const mend = project.failAt('create:db_0');
    await project.fails('deploy service.yaml');
    expect(await captions('graph')).toEqual(['old_0 started', 'vm_0 started', 'app_0 initial', 'db_0 error']);
    mend();
    await project.ok('update');
    project.nodes(VM, 'db: { type: Recorded, properties: { zone: b } }');
    const planned = ['vm_0 unchanged', 'app_0 delete', 'db_0 replace', 'old_0 delete'];
    expect(await captions('graph service.yaml')).toEqual(planned);
    expect(await captions('graph --color-by plan')).toEqual(planned);
    expect(await captions('graph --color-by state service.yaml')).toEqual(['vm_0 started', 'db_0 started']);
  });

  it('takes any name, and the format from the name of the file', async () => {
    const project = scratchProject();
    const name = 'a"<b>&\\N]]>`é';
    project.nodes(
      `'${name}': { type: Compute }`,
      `end: { type: SoftwareComponent, requirements: [host: '${name}'] }`,
      `node: { type: Recorded, requirements: [dependency: '${name}'] }`,
    );
    await project.ok('graph -o picture.svg service.yaml');
    const svg = project.read('picture.svg');
    expect(svg).toContain('>a&quot;&lt;b&gt;&amp;\\N]]&gt;`é_0</text>');
    expect(svg.match(/class="(cluster|node|edge)"/g)).toHaveLength(4);
    expect(await project.ok('graph -f dot service.yaml')).toMatch(/n2 -> n1 \[.*lhead=cluster_n0/);
    expect(await project.ok('graph service.yaml')).toContain('<b>a#34;#60;b#62;#38;#92;N#93;#93;#62;#96;é_0</b>');
  });
});
