folder: /tmp/opera-fleet-dev
port: 8080
servers: 1
