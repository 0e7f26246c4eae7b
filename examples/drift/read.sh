echo "level=$(cat "$path")" >>"$OPERA_OUTPUTS"
