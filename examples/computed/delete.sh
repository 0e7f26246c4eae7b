rm -f "$path"
