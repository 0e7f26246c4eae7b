tosca_definitions_version: tosca_simple_yaml_1_3
metadata: { template_name: sample, template_version: 1.10 }
repositories: { here: { url: . } }
imports: [{ file: service.yaml, repository: here }]
data_types:
  Disk:
    derived_from: tosca.datatypes.Root
    properties:
      size: { type: scalar-unit.size, default: 1 GB, constraints: [{ in_range: [1 MB, 1 TB] }] }
node_types:
  App:
    derived_from: tosca.nodes.SoftwareComponent
    metadata: { opera.update: Standard.create }
    properties:
      port: { type: integer, constraints: [{ valid_values: [80, 443] }] }
      disks: { type: list, entry_schema: Disk, required: false }
    attributes:
      url: { type: string }
    capabilities:
      api: { type: Endpoint, occurrences: [0, UNBOUNDED] }
    interfaces:
      Standard:
        inputs:
          port: { type: integer, value: { get_property: [SELF, port] } }
        operations:
          create:
            implementation: { primary: a.yaml, dependencies: [a.yaml], timeout: 5 }
            outputs: { address: [SELF, url] }
topology_template:
  inputs:
    port: { type: integer, default: 80 }
    name: { type: string, required: false, constraints: [{ pattern: '[a-z]+' }] }
  node_templates:
    vm:
      type: Compute
      attributes: { public_address: localhost }
      capabilities: { host: { properties: { num_cpus: 2 } } }
    app:
      type: App
      occurrences: [1, 3]
      instance_count: 2
      properties: { port: { get_input: port }, component_version: 1.10, disks: [{ size: 2 GB }] }
      artifacts: { notes: { type: File, file: a.yaml } }
      requirements:
        - host:
            relationship: hosting
            node_filter: { capabilities: [{ host: { properties: [{ num_cpus: { greater_than: 1 } }] } }] }
    spare: { copy: vm }
  relationship_templates:
    hosting: { type: HostedOn }
  groups:
    all: { type: tosca.groups.Root, members: [app] }
  policies:
    - watch:
        type: Scaling
        targets: [all]
        triggers:
          busy: { event: load, condition: [{ state: [{ equal: started }] }], action: [{ call_operation: Standard.create }] }
  workflows:
    redo:
      steps:
        one: { target: app, activities: [{ call_operation: Standard.create }], on_success: [two] }
        two: { target: vm, activities: [{ set_state: started }] }
  outputs:
    url: { value: { concat: [{ get_attribute: [vm, public_address] }, ':', { token: [a.b, ., 0] }] } }
