- name: Make its folders
  ansible.builtin.file: { path: "{{ proxy_home }}/routes", state: directory }

- name: Configure nginx
  ansible.builtin.template: { src: nginx.conf.j2, dest: "{{ proxy_home }}/nginx.conf" }

- name: Apply the configuration
  ansible.builtin.import_role: { name: nginx }
