- hosts: apps
  tasks:
    - name: Stop the server
      ansible.builtin.import_role: { name: stop }
      vars: { stop_pid_file: "{{ app_home }}/pid" }

    - name: Remove its files
      ansible.builtin.file: { path: "{{ app_home }}", state: absent }
