- hosts: proxies
  vars: { route_state: absent }
  roles: [route]
