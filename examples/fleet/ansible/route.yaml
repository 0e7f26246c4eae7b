- hosts: proxies
  roles: [route]
