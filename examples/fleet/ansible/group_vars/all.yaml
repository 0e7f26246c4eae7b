database_file: "{{ folder }}/shop.db"
