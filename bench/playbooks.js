// The playbooks that the benchmark runs. Their inputs are `folder`, to write in, and `who`, the node's name.

const PLAY = '- hosts: all\n  gather_facts: false\n  tasks:\n';
const REPORT = '    - set_stats: { data: { url: "at-{{ who }}" } }\n';

export const STATS_PLAYBOOK = PLAY + REPORT;

export const FILES_PLAYBOOK = `${PLAY}    - file: { path: "{{ folder }}/{{ who }}", state: directory }
    - copy: { dest: "{{ folder }}/{{ who }}/note", content: "{{ who }}" }
${REPORT}`;

/** Sets up a small application: facts, a loop, a template, a handler, and fifteen runs of a module in all. */
export const REALISTIC_PLAYBOOK = `- hosts: all
  vars: { app: "{{ folder }}/{{ who }}", port: 9000 }
  tasks:
    - file: { path: "{{ app }}/{{ item }}", state: directory, mode: "0755" }
      loop: [scripts, conf, data]
    - stat: { path: "{{ app }}/data/ready" }
      register: marker
    - copy: { dest: "{{ app }}/scripts/launch", mode: "0755", content: "#!/bin/sh\\necho up as $1\\n" }
    - copy:
        dest: "{{ playbook_dir }}/app.conf.j2"
        mode: "0644"
        content: !unsafe |
          kernel {{ ansible_facts.system }}
          {% for offset in [0, 1, 2] %}
          listen {{ who }} {{ port + offset }}
          {% endfor %}
      delegate_to: localhost
    - template: { src: "{{ playbook_dir }}/app.conf.j2", dest: "{{ app }}/conf/app.conf", mode: "0644" }
      notify: reload
    - lineinfile: { path: "{{ app }}/conf/app.conf", regexp: "^threads ", line: threads 4 }
    - command: "{{ app }}/scripts/launch {{ who }}"
      register: launched
      changed_when: false
    - assert: { that: "launched.stdout == 'up as ' ~ who", quiet: true }
    - file: { path: "{{ app }}/data/ready", state: touch, mode: "0644" }
      when: not marker.stat.exists
    - set_fact: { url: "http://{{ ansible_facts.hostname }}:{{ port }}/{{ who }}" }
    - set_stats: { data: { url: "{{ url }}" } }
  handlers:
    - name: reload
      shell: "{{ app }}/scripts/launch reloaded >>{{ app }}/data/log"
`;
