tosca_definitions_version: tosca_2_0
metadata: { template_name: sample, owners: [ops] }
imports: [{ profile: 'org.oasis-open.simple:2.0', namespace: s }]
functions:
  odd: { signatures: [{ arguments: [integer], optional_arguments: [string], variadic: false, result: boolean }] }
data_types:
  Size: { derived_from: scalar, data_type: integer, units: { B: 1 }, prefixes: { '': 1, k: 1000 }, canonical_unit: B }
  Disk:
    properties:
      size: { type: Size, default: 1 kB, validation: { $less_than: [$value, 9 kB] } }
    validation: { $has_key: [$value, size] }
capability_types:
  Room: { properties: { space: { type: Size, default: 9 kB } }, valid_relationship_types: [Uses] }
interface_types:
  Standard: { operations: { create: {}, modify: {} } }
relationship_types:
  Uses: { valid_capability_types: [Room], properties: { slot: { type: integer, default: $relationship_index } } }
node_types:
  Rack: { derived_from: 's:Compute', capabilities: { room: Room } }
  App:
    properties:
      port: { type: integer, validation: { $or: [{ $odd: [$value] }, { $greater_than: [$value, $node_index] }] } }
      disks: { type: list, entry_schema: Disk, required: false }
    attributes:
      url: { type: string }
    requirements:
      - room: { capability: Room, node: Rack, relationship: Uses, count_range: [1, UNBOUNDED] }
    interfaces:
      life:
        type: Standard
        inputs:
          spaces: { $get_property: [SELF, RELATIONSHIP, room, ALL, CAPABILITY, space] }
        operations:
          create: { implementation: a.yaml, outputs: { address: [SELF, url] } }
service_template:
  inputs:
    port: { type: integer, default: 80 }
  substitution_mappings:
    node_type: App
    substitution_filter: { $equal: [{ $get_property: [SELF, port] }, 1] }
    properties: { port: port }
    attributes: { url: url }
  node_templates:
    vm: { type: Rack, count: 2, attributes: { public_address: localhost } }
    any: { type: Rack, directives: [select], node_filter: { $not: [false] } }
    app:
      type: App
      count: { $sum: [1, 1] }
      properties: { port: { $get_input: port }, disks: [{ size: { $product: [1 kB, 2] } }] }
      requirements:
        - room: [vm, $node_index]
        - room:
            node: any
            optional: true
            count: 1
            allocation: { space: 1 kB }
            node_filter: { $greater_than: [{ $available_allocation: [SELF, CAPABILITY, space] }, 1 B] }
  outputs:
    url: { value: { $concat: [{ $get_attribute: [app, 1, url] }, { $token: ['a:b', ':', 1] }] } }
  policies:
    - watch:
        type: 's:Update'
        targets: [app]
        triggers:
          again: { event: again, condition: { $matches: [{ $get_attribute: [SELF, url] }, a] }, action: [inline: redo] }
  workflows:
    redo:
      precondition: { $equal: [{ $get_attribute: [vm, state] }, started] }
      steps:
        one: { target: app, activities: [call_operation: life.create] }
