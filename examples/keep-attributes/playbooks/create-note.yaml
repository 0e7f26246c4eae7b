- hosts: all
  gather_facts: false
  tasks:
    - name: Write the note
      ansible.builtin.copy:
        dest: '{{ path }}'
        content: "The volume was still here.\n"
