- hosts: all
  gather_facts: false
  tasks:
    - name: Write the page
      ansible.builtin.copy:
        dest: '{{ path }}'
        content: |
          <h1>{{ title | escape }}</h1>
          <p>Today: {{ products | join(', ') | escape }}</p>
