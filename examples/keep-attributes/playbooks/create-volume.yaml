- hosts: all
  gather_facts: false
  tasks:
    - name: Make a folder with a random name
      ansible.builtin.file:
        path: '{{ folder }}/volume-{{ 1000000 | random }}'
        state: directory
      register: volume

    - name: Report where it is
      ansible.builtin.set_stats:
        data:
          location: '{{ volume.path }}'
