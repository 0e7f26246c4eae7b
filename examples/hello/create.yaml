- hosts: all
  gather_facts: false
  tasks:
    - name: Make the folder
      ansible.builtin.file:
        path: '{{ path | dirname }}'
        state: directory

    - name: Write the greeting
      ansible.builtin.copy:
        dest: '{{ path }}'
        content: "{{ text }}\n"
