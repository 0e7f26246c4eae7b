tosca_definitions_version: tosca_simple_yaml_1_3

node_types:
  # Stands for anything whose id is only known once it exists, such as a cloud volume.
  Volume:
    derived_from: tosca.nodes.Root
    properties:
      folder: { type: string }
    attributes:
      location: { type: string } # set by the playbook, with set_stats
    interfaces:
      Standard:
        operations:
          create:
            implementation: playbooks/create-volume.yaml
            inputs:
              folder: { type: string, value: { get_property: [SELF, folder] } }
          delete:
            implementation: playbooks/remove.yaml
            inputs:
              path: { type: string, value: { get_attribute: [SELF, location] } }

  Note:
    derived_from: tosca.nodes.Root
    requirements:
      - volume: { capability: tosca.capabilities.Node, node: Volume, relationship: tosca.relationships.DependsOn }
    interfaces:
      Standard:
        inputs:
          path: { type: string, value: { concat: [{ get_attribute: [SELF, volume, location] }, /note.txt] } }
        operations:
          create: playbooks/create-note.yaml
          delete: playbooks/remove.yaml
