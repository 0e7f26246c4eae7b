mkdir -p "$(dirname "$path")"
echo "$text" >"$path"
