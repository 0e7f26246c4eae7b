proxy_home: "{{ folder }}/proxy"
