- hosts: proxies
  roles: [proxy]
