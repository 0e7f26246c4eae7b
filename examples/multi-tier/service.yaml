# A shop: a page, served over HTTP on loopback, that lists the products in a SQLite database.
tosca_definitions_version: tosca_simple_yaml_1_3
imports: [types.yaml]

topology_template:
  inputs:
    folder: { type: string, default: /tmp/opera-multi-tier }
    title: { type: string, default: The corner shop }

  node_templates:
    # Both hosts are this machine. Any other address would be reached over SSH.
    db_host:
      type: tosca.nodes.Compute
      attributes: { public_address: localhost }

    web_host:
      type: tosca.nodes.Compute
      attributes: { public_address: localhost }

    database:
      type: shop.Database
      properties:
        file: { concat: [{ get_input: folder }, /shop.db] }
        products: [apples, bread, cheese]
      requirements:
        - host: db_host

    web_server:
      type: shop.WebServer
      properties:
        root: { concat: [{ get_input: folder }, /www] }
      requirements:
        - host: web_host

    storefront:
      type: shop.Storefront
      properties:
        title: { get_input: title }
      requirements:
        - host: web_server
        - database: database

  outputs:
    url:
      description: Open this in a browser
      value: { concat: ['http://127.0.0.1:', { get_attribute: [web_server, port] }, /] }
