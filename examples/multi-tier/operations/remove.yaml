- hosts: all
  gather_facts: false
  tasks:
    - name: Remove it
      ansible.builtin.file:
        path: '{{ path }}'
        state: absent
