# The shop of service.yaml and types.yaml, in TOSCA 2.0. Moving a deployment from one to the other changes nothing.
tosca_definitions_version: tosca_2_0
imports:
  - profile: org.oasis-open.simple:2.0

# An operation can be a playbook, a Bash script or a Python script.
node_types:
  shop.Database:
    derived_from: SoftwareComponent
    properties:
      file: { type: string }
      products: { type: list, entry_schema: string }
    capabilities:
      sql: Endpoint.Database
    interfaces:
      Standard:
        inputs:
          path: { type: string, value: { $get_property: [SELF, file] } }
        operations:
          create:
            implementation: operations/create-database.py
            inputs:
              products: { type: list, entry_schema: string, value: { $get_property: [SELF, products] } }
          delete: operations/remove.yaml

  shop.WebServer:
    derived_from: WebServer
    properties:
      root: { type: string }
    attributes:
      port: { type: integer } # both are reported by `start`
      pid: { type: integer }
    interfaces:
      Standard:
        inputs:
          path: { type: string, value: { $get_property: [SELF, root] } }
        operations:
          create: operations/make-folder.yaml
          start: operations/start-server.py
          stop:
            implementation: operations/stop-server.sh
            inputs:
              pid: { type: integer, value: { $get_attribute: [SELF, pid] } }
          delete: operations/remove.yaml

  shop.Storefront:
    derived_from: WebApplication
    metadata:
      opera.update: Standard.configure # a new title only runs this again
    properties:
      title: { type: string, validation: { $less_or_equal: [{ $length: [$value] }, 60] } }
    attributes:
      products: { type: list, entry_schema: string } # filled in by the relationship
    requirements:
      - database: { capability: Endpoint.Database, relationship: shop.ReadsFrom, count_range: [1, 1] }
    interfaces:
      Standard:
        inputs:
          path: { type: string, value: { $concat: [{ $get_property: [SELF, RELATIONSHIP, host, TARGET, root] }, /index.html] } }
        operations:
          configure:
            implementation: operations/write-page.yaml
            inputs:
              title: { type: string, value: { $get_property: [SELF, title] } }
              products: { type: list, entry_schema: string, value: { $get_attribute: [SELF, products] } }
          delete: operations/remove.yaml

relationship_types:
  shop.ReadsFrom:
    derived_from: ConnectsTo
    interfaces:
      Configure:
        operations:
          # Runs before the storefront is configured.
          pre_configure_source:
            implementation: operations/read-products.py
            inputs:
              path: { type: string, value: { $get_property: [SELF, TARGET, file] } }
            outputs:
              products: [SELF, SOURCE, products]

service_template:
  inputs:
    folder: { type: string, default: /tmp/opera-multi-tier }
    title: { type: string, default: The corner shop }

  node_templates:
    # Both hosts are this machine. Any other address would be reached over SSH.
    db_host:
      type: Compute
      attributes: { public_address: localhost }

    web_host:
      type: Compute
      attributes: { public_address: localhost }

    database:
      type: shop.Database
      properties:
        file: { $concat: [{ $get_input: folder }, /shop.db] }
        products: [apples, bread, cheese]
      requirements:
        - host: db_host

    web_server:
      type: shop.WebServer
      properties:
        root: { $concat: [{ $get_input: folder }, /www] }
      requirements:
        - host: web_host

    storefront:
      type: shop.Storefront
      properties:
        title: { $get_input: title }
      requirements:
        - host: web_server
        - database: database

  outputs:
    url:
      description: Open this in a browser
      value: { $concat: ['http://127.0.0.1:', { $get_attribute: [web_server, port] }, /] }
