- hosts: databases
  tasks:
    - name: Remove the database
      ansible.builtin.file: { path: "{{ database_file }}", state: absent }
