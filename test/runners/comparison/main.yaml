# Run by plain Ansible and through the module server, whose results and files must be the same. It writes only to `out`.
- hosts: all
  gather_facts: false
  ignore_errors: true
  tasks:
    - { name: facts, setup: { filter: [ansible_env, ansible_python, ansible_user_*, ansible_distribution*, ansible_system] } }
    - { name: process, look_around: }
    - name: process with an environment
      look_around:
      environment: { WORDS: "it's $HOME `ž`\n", NUMBER: 7, TMPDIR: '{{ out }}', PATH: '/usr/bin:/bin' }
    - name: process with variables that are read at start
      look_around:
      environment: { TZ: XYZ-3, LC_ALL: C, PYTHONIOENCODING: latin-1 }
    - { name: process when pipelined, look_around: , vars: { ansible_pipelining: true } }
    - { name: process after the others, look_around: }
    - { name: 'fallback: a bad variable', ping: , environment: { bad-name: x } }

    - { name: folders, file: { path: '{{ out }}/{{ item }}', state: directory, mode: '0750' }, loop: [a, b c] }
    - { name: link, file: { src: a, dest: '{{ out }}/link', state: link } }
    - { name: missing file, file: { path: '{{ out }}/none', state: file } }
    - { name: copy text, copy: { dest: '{{ out }}/a/text', content: "ž\r\n\0 end" }, diff: true }
    - { name: copy again, copy: { dest: '{{ out }}/a/text', content: "ž\r\n\0 end" } }
    - { name: copy a tree, copy: { src: tree, dest: '{{ out }}/b c' } }
    - { name: copy a large file, copy: { dest: '{{ out }}/large', content: "{{ '0123456789' * 60000 }}" }, no_log: true }
    - { name: copy that fails its check, copy: { dest: '{{ out }}/bad', content: x, validate: 'false %s' } }
    - { name: copy in check mode, copy: { dest: '{{ out }}/never', content: x }, check_mode: true }
    - { name: template, template: { src: settings.j2, dest: '{{ out }}/settings', mode: '0600' }, notify: handler }
    - { name: line, lineinfile: { path: '{{ out }}/settings', regexp: ^worker0, line: worker0 = 1 }, diff: true }
    - { name: block, blockinfile: { path: '{{ out }}/settings', block: more } }
    - { name: replace, replace: { path: '{{ out }}/settings', regexp: more, replace: less } }
    - { name: stat, stat: { path: '{{ out }}/settings' } }
    - { name: find, find: { paths: '{{ out }}/b c', patterns: two, recurse: true } }
    - { name: slurp, slurp: { src: '{{ out }}/large' } }
    - { name: fetch, fetch: { src: '{{ out }}/large', dest: '{{ out }}/fetched', flat: true } }
    - { name: assemble, assemble: { src: '{{ out }}/a', dest: '{{ out }}/assembled' } }
    - { name: pack, command: { cmd: tar cf pack.tar tree, chdir: '{{ out }}/b c' } }
    - { name: unpack, unarchive: { src: '{{ out }}/b c/pack.tar', dest: '{{ out }}/a', remote_src: true } }
    - { name: remove, file: { path: '{{ out }}/b c/pack.tar', state: absent } }
    - { name: download, get_url: { url: 'file://{{ out }}/settings', dest: '{{ out }}/downloaded' } }
    - { name: getent, getent: { database: passwd, key: root } }

    - { name: command with input, command: { cmd: cat, stdin: fed } }
    - { name: failing shell, shell: 'echo out; echo err >&2; exit 4' }
    - { name: terminal, shell: &terminal 'test -t 0 && echo input; (: </dev/tty) 2>/dev/null && echo controlling; umask' }
    - { name: 'fallback: script', script: script.sh word }
    - { name: 'fallback: async', command: echo late, async: 30, poll: 1 }
    - { name: 'fallback: timeout', ping: , timeout: 60 }
    - { name: 'fallback: another shell', ping: , vars: { ansible_shell_executable: /bin/bash } }
    - { name: 'fallback: not Python', in_shell: }
    - { name: 'fallback: Python by name', ping: , vars: { ansible_python_interpreter: python3 } }
    - { name: 'fallback: no such Python', ping: , vars: { ansible_python_interpreter: /no/such/python } }

    - { name: own module_utils, greet: { who: you, password: hunter2 } }
    - { name: collection, acme.tools.double: { number: 21 } }
    - { name: bad arguments, ping: { what: ever } }
    - name: careless module
      misbehave: { how: '{{ item }}', path: '{{ out }}/left' }
      loop: [raise, exit, return, leave work, respawn, warn]

    - name: a Python package that a task adds
      environment: { PYTHONUSERBASE: '{{ out }}/../user', PYTHONDONTWRITEBYTECODE: '1' }
      block:
        - { name: before the package, import_added: }
        - name: name the package's folder
          shell: |
            site=$({{ ansible_facts.python.executable }} -m site --user-site)
            mkdir -p $site && echo {{ out }}/extra >$site/extra.pth
        - { name: add the package, shell: 'mkdir {{ out }}/extra && echo VALUE = 1 >{{ out }}/extra/added.py' }
        - { name: after the package, import_added: }

    - name: a shell start-up file that a task adds
      when: ansible_connection == 'ssh'
      block:
        - name: add the file
          copy: { dest: '{{ ssh_home }}/.bashrc', content: "export ADDED=1\n[ -d ~/bin ] && export ADDED=2\n" }
        - { name: after the file, command: printenv ADDED }
        - { name: add the folder that it tests for, file: { path: '{{ ssh_home }}/bin', state: directory } }
        - { name: after the folder, command: printenv ADDED }
        - { name: remove the folder, file: { path: '{{ ssh_home }}/bin', state: absent } }
        - { name: remove the file, file: { path: '{{ ssh_home }}/.bashrc', state: absent } }

    - name: become
      when: may_su
      become: true
      become_method: su
      become_user: nobody
      become_flags: -s /bin/sh
      vars: { ansible_python_interpreter: /usr/bin/python3, ansible_remote_tmp: '{{ out }}/../nobody' }
      block:
        - { name: process of another user, look_around: , environment: { WORDS: kept } }
        - { name: terminal of another user, shell: *terminal }
        - { name: copy as another user, copy: { dest: '{{ out }}/theirs', content: theirs } }
        - { name: refused to another user, slurp: { src: '{{ out }}/settings' } }
        - { name: process of a login shell, look_around: , become_flags: -l -s /bin/sh }
        - { name: 'fallback: become fails', ping: , become_flags: --no-such-flag }

    - name: sudo
      when: may_sudo
      become: true
      become_user: '{{ user }}'
      block:
        - { name: process under sudo, look_around: , environment: { WORDS: kept } }
        - { name: terminal under sudo, shell: *terminal }
        - { name: copy under sudo, copy: { dest: '{{ out }}/sudo', content: sudo } }
        - { name: 'fallback: a become password', ping: , vars: { ansible_become_password: unasked } }

  handlers:
    - { name: handler, command: echo handled }
