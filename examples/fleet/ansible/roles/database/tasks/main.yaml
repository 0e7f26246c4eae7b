- name: Make its folder
  ansible.builtin.file: { path: "{{ database_file | dirname }}", state: directory }

- name: Load the products
  ansible.builtin.command:
    argv:
      - "{{ ansible_playbook_python }}"
      - -c
      - import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.stdin.read())
      - "{{ database_file }}"
    stdin: "{{ lookup('file', 'products.sql') }}"
