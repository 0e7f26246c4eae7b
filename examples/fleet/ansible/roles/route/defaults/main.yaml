route_state: present
