- hosts: all
  gather_facts: false
  vars:
    allocated:
      subnet: '{{ network.subnet }}'
      address: "{{ network.address | default(network.subnet ~ '.17') }}"
  tasks:
    - name: Make the folder
      ansible.builtin.file:
        path: '{{ path | dirname }}'
        state: directory

    - name: Create the machine
      ansible.builtin.copy:
        dest: '{{ path }}'
        content: '{{ allocated | to_json }}'

    - name: Report the network, with its address filled in
      ansible.builtin.set_stats:
        data:
          network: '{{ allocated }}'
