folder: /tmp/opera-fleet-prod
port: 8081
servers: 3
