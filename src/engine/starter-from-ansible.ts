import { existsSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { scanYaml } from '../loader/project/mentions.js';
import type { StarterVersion } from './starter-versions.js';

const PLAYBOOK_FOLDERS = ['.', 'playbooks'];

export const holdsAnsibleProject = (folder: string): boolean =>
  ['ansible.cfg', 'roles'].some((name) => existsSync(join(folder, name)));

/** A template that runs the project's main playbook on one host. A project with no playbook gets one for its roles. */
export function starterFromAnsible(folder: string, version: StarterVersion): Map<string, string> {
  const playbooks = findPlaybooks(folder);
  const main = [...playbooks.keys()].find((path) => /(^|\/)site\./.test(path)) ?? [...playbooks.keys()][0];
  const groups = [...new Set([...playbooks.values()].flat())].filter(
    (name) => !['all', 'localhost', 'ungrouped'].includes(name),
  );
  const files = new Map([['service.yaml', service(main ?? 'site.yaml', groups, version)]]);
  if (main === undefined)
    files.set('site.yaml', `- hosts: all\n  roles: ${JSON.stringify(namesIn(join(folder, 'roles')))}\n`);
  return files;
}

function namesIn(folder: string): string[] {
  const names = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : [];
  return names.filter((name) => !name.startsWith('.') && name !== 'requirements.yml').sort();
}

/** Each playbook, with the plain names in its plays' host patterns. */
function findPlaybooks(folder: string): Map<string, string[]> {
  const paths = PLAYBOOK_FOLDERS.flatMap((inner) =>
    namesIn(join(folder, inner)).map((name) => posix.join(inner, name)),
  );
  return new Map(
    paths
      .filter((path) => /\.ya?ml$/.test(path) && statSync(join(folder, path), { throwIfNoEntry: false })?.isFile())
      .flatMap((path) => {
        const scan = scanYaml(new TextDecoder().decode(readFileSync(join(folder, path))), false);
        const names = scan?.sections.flatMap(({ hosts = '' }) => hosts.split(/[,:]/).map((name) => name.trim()));
        return scan?.isPlaybook ? [[path, names!.filter((name) => /^[a-z_][\w-]*$/i.test(name))] as const] : [];
      }),
  );
}

function service(
  playbook: string,
  groups: readonly string[],
  { header, topologyKey, sigil, normative }: StarterVersion,
): string {
  const members = groups
    .map((name) => `    ${name}: { type: ${normative('groups', 'Root')}, members: [site] }\n`)
    .join('');
  return `${header}

metadata:
  opera.ansible_project: .

${topologyKey}:
  inputs:
    address:
      description: The host to run on. With localhost it is this machine, and any other is reached over SSH.
      type: string

  node_templates:
    machine:
      type: ${normative('nodes', 'Compute')}
      attributes:
        public_address: { ${sigil}get_input: address }

    # Add a node like this for each part that should be updated by itself.
    site:
      type: ${normative('nodes', 'SoftwareComponent')}
      requirements: [host: machine]
      interfaces:
        Standard:
          operations:
            configure: ${JSON.stringify(playbook)}
${members && `\n  # The inventory groups that the plays name. Your inventory file is not read: add the groups that hold these,\n  # and move the variables that it sets to group_vars.\n  groups:\n${members}`}`;
}
