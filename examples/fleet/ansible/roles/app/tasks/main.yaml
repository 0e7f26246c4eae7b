- name: Make its folder
  ansible.builtin.file: { path: "{{ app_home }}", state: directory }

- name: Install the server
  ansible.builtin.copy: { src: server.py, dest: "{{ app_home }}/server.py" }

- name: Write its settings
  ansible.builtin.template: { src: settings.json.j2, dest: "{{ app_home }}/settings.json", mode: "0600" }
