- hosts: all
  gather_facts: false
  tasks:
    - name: Remove the greeting
      ansible.builtin.file:
        path: '{{ path }}'
        state: absent
