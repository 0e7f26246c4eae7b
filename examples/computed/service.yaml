# A machine whose provider fills in what you leave out. That never shows up as a change.
tosca_definitions_version: tosca_simple_yaml_1_3

data_types:
  Network:
    derived_from: tosca.datatypes.Root
    properties:
      subnet: { type: string }
      # Computed: you may choose it. If you do not, or no longer do, the provider's value stands.
      address: { type: string, required: false, metadata: { computed: true } }

node_types:
  Machine:
    derived_from: tosca.nodes.Root
    properties:
      network: { type: Network }
      # Unordered: compared as a set.
      tags: { type: list, entry_schema: string, metadata: { unordered: true } }
    interfaces:
      Standard:
        inputs:
          path: { type: string, value: { concat: [{ get_input: folder }, /machine.json] } }
        operations:
          create:
            implementation: create.yaml
            inputs:
              network: { type: Network, value: { get_property: [SELF, network] } }
          delete: delete.sh

topology_template:
  inputs:
    folder: { type: string, default: /tmp/opera-computed }
    network: { type: Network, default: { subnet: 10.0.0 } }
    tags: { type: list, entry_schema: string, default: [web, test] }

  node_templates:
    machine:
      type: Machine
      properties:
        network: { get_input: network }
        tags: { get_input: tags }

  outputs:
    address:
      value: { get_attribute: [machine, network, address] }
