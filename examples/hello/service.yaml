# One node that writes a greeting to a file, and removes the file when it is undeployed.
tosca_definitions_version: tosca_simple_yaml_1_3

# A type says what a kind of thing is, and which playbooks make and remove one.
node_types:
  Greeting:
    derived_from: tosca.nodes.Root
    properties:
      path: { type: string }
      text: { type: string }
    interfaces:
      Standard:
        # These become the playbooks' variables.
        inputs:
          path: { type: string, value: { get_property: [SELF, path] } }
          text: { type: string, value: { get_property: [SELF, text] } }
        operations:
          create: create.yaml
          delete: delete.yaml

# The topology says which things you want.
topology_template:
  inputs:
    folder: { type: string, default: /tmp/opera-hello }
    name: { type: string, default: world }

  node_templates:
    greeting:
      type: Greeting
      properties:
        path: { concat: [{ get_input: folder }, /hello.txt] }
        text: { concat: ['Hello, ', { get_input: name }, '!'] }

  outputs:
    file:
      description: Where the greeting is
      value: { get_property: [greeting, path] }
