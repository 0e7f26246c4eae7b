- name: Start nginx, or reload it and wait until its old workers have finished their requests
  ansible.builtin.shell: |
    set -e
    nginx() { PATH=$PATH:/usr/sbin command nginx -p {{ proxy_home | quote }} -c nginx.conf -e error.log "$@"; }
    workers=$(pgrep -d, -P "$(cat {{ proxy_home | quote }}/pid)") || { nginx; exit; }
    nginx -s reload
    while ps -p "$workers" >/dev/null; do sleep 0.05; done
  timeout: 60
