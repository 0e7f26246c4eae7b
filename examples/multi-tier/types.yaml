tosca_definitions_version: tosca_simple_yaml_1_3

# An operation can be a playbook, a Bash script or a Python script.
node_types:
  shop.Database:
    derived_from: tosca.nodes.SoftwareComponent
    properties:
      file: { type: string }
      products: { type: list, entry_schema: string }
    capabilities:
      sql: tosca.capabilities.Endpoint.Database
    interfaces:
      Standard:
        inputs:
          path: { type: string, value: { get_property: [SELF, file] } }
        operations:
          create:
            implementation: operations/create-database.py
            inputs:
              products: { type: list, value: { get_property: [SELF, products] } }
          delete: operations/remove.yaml

  shop.WebServer:
    derived_from: tosca.nodes.WebServer
    properties:
      root: { type: string }
    attributes:
      port: { type: integer } # both are reported by `start`
      pid: { type: integer }
    interfaces:
      Standard:
        inputs:
          path: { type: string, value: { get_property: [SELF, root] } }
        operations:
          create: operations/make-folder.yaml
          start: operations/start-server.py
          stop:
            implementation: operations/stop-server.sh
            inputs:
              pid: { type: integer, value: { get_attribute: [SELF, pid] } }
          delete: operations/remove.yaml

  shop.Storefront:
    derived_from: tosca.nodes.WebApplication
    metadata:
      opera.update: Standard.configure # a new title only runs this again
    properties:
      title: { type: string }
    attributes:
      products: { type: list, entry_schema: string } # filled in by the relationship
    requirements:
      - database: { capability: tosca.capabilities.Endpoint.Database, relationship: shop.ReadsFrom }
    interfaces:
      Standard:
        inputs:
          path: { type: string, value: { concat: [{ get_property: [HOST, root] }, /index.html] } }
        operations:
          configure:
            implementation: operations/write-page.yaml
            inputs:
              title: { type: string, value: { get_property: [SELF, title] } }
              products: { type: list, value: { get_attribute: [SELF, products] } }
          delete: operations/remove.yaml

relationship_types:
  shop.ReadsFrom:
    derived_from: tosca.relationships.ConnectsTo
    interfaces:
      Configure:
        operations:
          # Runs before the storefront is configured.
          pre_configure_source:
            implementation: operations/read-products.py
            inputs:
              path: { type: string, value: { get_property: [TARGET, file] } }
            outputs:
              products: [SOURCE, products]
