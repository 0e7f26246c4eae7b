- name: End the process, if it runs
  ansible.builtin.shell: |
    pid=$(cat {{ stop_pid_file | quote }}) || exit 0
    # The id of a process that has died may have gone to another.
    ps -ww -o args= -p "$pid" | grep -qF {{ stop_pid_file | dirname | quote }} || exit 0
    kill "$pid"
    while ps -o stat= -p "$pid" | grep -qv Z; do sleep 0.05; done
