- hosts: apps
  roles: [app]
