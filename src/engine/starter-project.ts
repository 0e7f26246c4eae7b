import type { StarterVersion } from './starter-versions.js';

export const GREETING_FILE = 'opera-greeting.txt';

const service = (folder: string, { header, topologyKey, sigil, normative }: StarterVersion): string => `${header}

description: Keeps a greeting in a file.

metadata:
  template_name: greeting
  template_version: 1.0.0

node_types:
  Greeting:
    derived_from: ${normative('nodes', 'Root')}
    metadata:
      # Without this, every change would replace the node.
      opera.update: Standard.configure
    properties:
      text:
        type: string
      folder:
        type: string
        metadata: { immutable: "true" }
    attributes:
      path:
        type: string
    interfaces:
      Standard:
        inputs:
          path: { type: string, value: { ${sigil}concat: [{ ${sigil}get_property: [SELF, folder] }, /${GREETING_FILE}] } }
        operations:
          configure:
            implementation: playbooks/write.yaml
            inputs:
              text: { type: string, value: { ${sigil}get_property: [SELF, text] } }
          delete: playbooks/remove.yaml

${topologyKey}:
  inputs:
    name:
      type: string
      default: world
    folder:
      description: Where the file goes. The path is absolute, as playbooks run in a temporary folder.
      type: string
      default: ${JSON.stringify(folder)}

  node_templates:
    greeting:
      type: Greeting
      properties:
        text: { ${sigil}concat: ["Hello, ", { ${sigil}get_input: name }, "!"] }
        folder: { ${sigil}get_input: folder }

  outputs:
    file:
      description: The file that holds the greeting.
      value: { ${sigil}get_attribute: [greeting, path] }
`;

const WRITE = `- hosts: all
  gather_facts: false
  tasks:
    - name: Write the greeting
      ansible.builtin.copy:
        dest: "{{ path }}"
        content: "{{ text }}\\n"
        mode: "0644"

    - name: Report where it is
      ansible.builtin.set_stats:
        data:
          path: "{{ path }}"
`;

const REMOVE = `- hosts: all
  gather_facts: false
  tasks:
    - name: Remove the greeting
      ansible.builtin.file:
        path: "{{ path }}"
        state: absent
`;

/** Texts by their paths within `folder`, which is absolute. */
export function starterFiles(folder: string, version: StarterVersion): Map<string, string> {
  return new Map([
    ['service.yaml', service(folder, version)],
    ['playbooks/write.yaml', WRITE],
    ['playbooks/remove.yaml', REMOVE],
  ]);
}
