# A setting in a file that anyone can edit. `opera refresh` notices an edit, and `opera update` undoes it.
tosca_definitions_version: tosca_simple_yaml_1_3

interface_types:
  Inspect:
    derived_from: tosca.interfaces.Root
    inputs:
      path: { type: string }
    operations:
      read: { description: Reports the properties as they really are. }

node_types:
  Setting:
    derived_from: tosca.nodes.Root
    metadata:
      opera.refresh: Inspect.read # how to read the real world
      opera.update: Standard.configure # how to put it right
    properties:
      path: { type: string, metadata: { immutable: true } }
      level: { type: string }
    interfaces:
      Standard:
        inputs:
          path: { type: string, value: { get_property: [SELF, path] } }
          level: { type: string, value: { get_property: [SELF, level] } }
        operations:
          configure: write.sh
          delete: remove.sh
      Inspect:
        type: Inspect
        inputs:
          path: { type: string, value: { get_property: [SELF, path] } }
        operations:
          read: read.sh

topology_template:
  inputs:
    folder: { type: string, default: /tmp/opera-drift }

  node_templates:
    logging:
      type: Setting
      properties:
        path: { concat: [{ get_input: folder }, /log-level] }
        level: warning
