# After a reboot the server is gone, and its pid may be another program's.
if ps -ww -o args= -p "$pid" | grep -q start-server.py; then
  kill "$pid"
fi
