- hosts: databases
  roles: [database]
