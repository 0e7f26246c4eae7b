- hosts: proxies
  tasks:
    - name: Stop nginx
      ansible.builtin.import_role: { name: stop }
      vars: { stop_pid_file: "{{ proxy_home }}/pid" }

    - name: Remove its files
      ansible.builtin.file: { path: "{{ proxy_home }}", state: absent }
