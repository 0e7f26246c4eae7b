- hosts: apps
  tasks:
    - name: Start the server
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", "{{ app_home }}/server.py"]
      register: server

    - name: Report the port that it took
      ansible.builtin.set_stats:
        data: { app_port: "{{ server.stdout }}" }
