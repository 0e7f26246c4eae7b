- name: Add the server
  ansible.builtin.copy:
    content: "server 127.0.0.1:{{ app_port }};\n"
    dest: "{{ proxy_home }}/routes/{{ app_port }}.conf"
  when: route_state == 'present'

- name: Remove the server
  ansible.builtin.file: { path: "{{ proxy_home }}/routes/{{ app_port }}.conf", state: absent }
  when: route_state == 'absent'

- name: Apply the routes
  ansible.builtin.import_role: { name: nginx }
