- hosts: apps
  tasks:
    - name: Ask for a page
      ansible.builtin.uri: { url: "http://127.0.0.1:{{ app_port }}/", use_proxy: false }
