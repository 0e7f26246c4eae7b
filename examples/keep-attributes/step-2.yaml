# Step 2: adds a note. The volume is not touched, so it keeps its location and the note can read it.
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

    note:
      type: Note
      requirements:
        - volume: volume

  outputs:
    location:
      value: { get_attribute: [volume, location] }
