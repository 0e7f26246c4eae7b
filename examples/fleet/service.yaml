tosca_definitions_version: tosca_simple_yaml_1_3

description: nginx in front of small application servers and a database, all on this machine.

metadata:
  opera.ansible_project: ansible

interface_types:
  Health:
    derived_from: tosca.interfaces.Root
    operations: { check: {} }

node_types:
  Database:
    derived_from: tosca.nodes.SoftwareComponent
    interfaces:
      Standard:
        inputs:
          folder: { type: string, value: { get_input: folder } }
        operations:
          create: ansible/database.yaml
          delete: ansible/database-remove.yaml

  App:
    derived_from: tosca.nodes.SoftwareComponent
    metadata:
      opera.batch: 1
      opera.create_before_destroy: true
      opera.check: Health.check
    properties:
      release: { type: string }
    attributes:
      app_port: { type: integer }
    interfaces:
      Standard:
        inputs:
          folder: { type: string, value: { get_input: folder } }
          release: { type: string, value: { get_property: [SELF, release] } }
        operations:
          configure: ansible/app.yaml
          start: ansible/app-start.yaml
          delete: ansible/app-remove.yaml
      Health:
        type: Health
        operations:
          check:
            implementation: ansible/app-check.yaml
            inputs:
              app_port: { type: integer, value: { get_attribute: [SELF, app_port] } }

  Proxy:
    derived_from: tosca.nodes.SoftwareComponent
    interfaces:
      Standard:
        inputs:
          folder: { type: string, value: { get_input: folder } }
          proxy_port: { type: integer, value: { get_input: port } }
        operations:
          configure: ansible/proxy.yaml
          delete: ansible/proxy-remove.yaml

relationship_types:
  RoutesTo:
    derived_from: tosca.relationships.DependsOn
    interfaces:
      Configure:
        inputs:
          folder: { type: string, value: { get_input: folder } }
          app_port: { type: integer, value: { get_attribute: [TARGET, app_port] } }
        operations:
          add_target: ansible/route.yaml
          remove_target: ansible/route-remove.yaml

topology_template:
  inputs:
    folder: { type: string, description: An absolute path that holds all that is deployed. }
    port: { type: integer }
    servers: { type: integer }
    release: { type: string, default: "1.0" }

  node_templates:
    machine:
      type: tosca.nodes.Compute
      attributes: { public_address: localhost }

    database:
      type: Database
      requirements: [host: machine]

    app:
      type: App
      instance_count: { get_input: servers }
      properties: { release: { get_input: release } }
      requirements: [host: machine, dependency: database]

    proxy:
      type: Proxy
      requirements:
        - host: machine
        - dependency: { node: app, relationship: RoutesTo }

  # These become the inventory groups that the playbooks name.
  groups:
    databases: { type: tosca.groups.Root, members: [database] }
    apps: { type: tosca.groups.Root, members: [app] }
    proxies: { type: tosca.groups.Root, members: [proxy] }

  outputs:
    url:
      value: { concat: ["http://127.0.0.1:", { get_input: port }, /] }
