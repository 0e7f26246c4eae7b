# A backend behind a load balancer. A new size is applied in place. A new zone replaces the backend:
# it is taken out of the balancer first and put back after, while the balancer keeps running.
tosca_definitions_version: tosca_simple_yaml_1_3

node_types:
  Backend:
    derived_from: tosca.nodes.Root
    metadata:
      opera.update: Standard.configure # how to apply a change in place
    properties:
      size: { type: integer }
      zone: { type: string, metadata: { immutable: true } } # but not a change to this
    interfaces:
      Standard:
        inputs:
          path: { type: string, value: { concat: [{ get_input: folder }, /backend-, { get_property: [SELF, zone] }] } }
          text: { type: string, value: { concat: ['size ', { get_property: [SELF, size] }] } }
        operations:
          configure: write.sh
          delete: remove.sh

  Balancer:
    derived_from: tosca.nodes.Root
    requirements:
      - backend: { capability: tosca.capabilities.Node, relationship: RoutesTo }

relationship_types:
  # Since this can be undone and done again, the balancer outlives a replaced backend.
  RoutesTo:
    derived_from: tosca.relationships.DependsOn
    interfaces:
      Configure:
        inputs:
          path: { type: string, value: { concat: [{ get_input: folder }, /route] } }
          text: { type: string, value: { concat: [backend-, { get_property: [TARGET, zone] }] } }
        operations:
          add_target: write.sh
          remove_target: remove.sh

topology_template:
  inputs:
    folder: { type: string, default: /tmp/opera-immutable }
    size: { type: integer, default: 1 }
    zone: { type: string, default: east }

  node_templates:
    backend:
      type: Backend
      properties:
        size: { get_input: size }
        zone: { get_input: zone }

    balancer:
      type: Balancer
      requirements:
        - backend: backend
