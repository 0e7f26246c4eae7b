# Step 1: a volume, whose location is only known once it has been created.
tosca_definitions_version: tosca_simple_yaml_1_3
imports: [types.yaml]

topology_template:
  inputs:
    folder: { type: string, default: /tmp/opera-keep-attributes }

  node_templates:
    volume:
      type: Volume
      properties:
        folder: { get_input: folder }

  outputs:
    location:
      value: { get_attribute: [volume, location] }
