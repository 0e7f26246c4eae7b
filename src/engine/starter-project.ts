import grammar from '../../schemas/tosca-1.3.json' with { type: 'json' };

export const SCHEMA_COPY = 'tosca-1.3.schema.json';
export const GREETING_FILE = 'opera-greeting.txt';

const service = (folder: string): string => `# yaml-language-server: $schema=./${SCHEMA_COPY}
tosca_definitions_version: tosca_simple_yaml_1_3

description: Keeps a greeting in a file.

metadata:
  template_name: greeting
  template_version: 1.0.0

node_types:
  Greeting:
    derived_from: tosca.nodes.Root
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
          path: { type: string, value: { concat: [{ get_property: [SELF, folder] }, /${GREETING_FILE}] } }
        operations:
          configure:
            implementation: playbooks/write.yaml
            inputs:
              text: { type: string, value: { get_property: [SELF, text] } }
          delete: playbooks/remove.yaml

topology_template:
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
        text: { concat: ["Hello, ", { get_input: name }, "!"] }
        folder: { get_input: folder }

  outputs:
    file:
      description: The file that holds the greeting.
      value: { get_attribute: [greeting, path] }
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
export function starterFiles(folder: string): Map<string, string> {
  return new Map([
    ['service.yaml', service(folder)],
    ['playbooks/write.yaml', WRITE],
    ['playbooks/remove.yaml', REMOVE],
  ]);
}

export const schemaCopy = (): string => `${JSON.stringify(grammar, null, 2)}\n`;
