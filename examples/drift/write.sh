mkdir -p "$(dirname "$path")"
echo "$level" >"$path"
