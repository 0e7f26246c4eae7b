// Ending processes is written in sh because it must also work once Node has been killed, and without Python.

/** Holds `<style> <pid>` for as long as the processes of a folder are ours to end. */
export const RUNNING_FILE = 'running';

/** Names the folder that a process belongs to. Daemons leave the process tree, but they keep their environment. */
export const FOLDER_VARIABLE = 'OPERA_JOB';

/**
 * `ansible`: the controller and its workers are killed first, so that no further task starts, and the rest are
 * interrupted, which lets modules remove their payloads. `script`: all get SIGTERM. SIGKILL follows for both.
 */
export type StopStyle = 'ansible' | 'script';

const FUNCTIONS = String.raw`
# Prints "pid parent group" for each live process.
processes() {
  if [ -r /proc/self/stat ]; then
    cat /proc/[0-9]*/stat | awk '{ pid = $1; sub(/.*\) /, ""); if ($1 != "Z") print pid, $2, $3 }'
  else
    ps -A -o pid= -o ppid= -o pgid= -o stat= | awk '$4 !~ /^Z/ { print $1, $2, $3 }'
  fi
}

# Prints those found so far, those marked with the folder or adopted from a module server, and all their children and groups.
members() {
  marked=$(grep -lsF -- "${FOLDER_VARIABLE}=$folder/" /proc/[0-9]*/environ | cut -d/ -f3)
  adopted=$(ls "$folder" | sed -n 's/^adopted\.//p')
  processes | awk -v seeds="$(echo $root $found $marked $adopted)" '
    BEGIN { for (i = split(seeds, seed); i > 0; i--) ours[seed[i]] = 1 }
    { parent[$1] = $2; group[$1] = $3 }
    END {
      do {
        grew = 0
        for (pid in parent)
          if (!(pid in ours) && (parent[pid] in ours || group[pid] in ours)) { ours[pid] = 1; grew = 1 }
      } while (grew)
      for (pid in parent) if (pid in ours) print pid
    }' | sort -n
}

# Stopped processes cannot fork, so the list settles.
freeze() {
  for _ in 1 2 3 4 5 6 7 8; do
    before=$found
    found=$(members)
    kill -s STOP $found
    [ "$found" != "$before" ] || break
  done
}

stop_processes() {
  folder=$1 found= workers= signal=TERM
  read -r style root <"$folder/${RUNNING_FILE}" || return
  freeze
  if [ "$style" = ansible ] && [ -n "$root" ]; then
    workers=$(processes | awk -v root="$root" '$2 == root { print $1 }')
    signal=INT
    kill -s KILL $root $workers
  fi
  kill -s $signal $found
  kill -s CONT $found
  tries=20
  while found=$(members); [ -n "$found" ] && [ $((tries -= 1)) -gt -20 ]; do
    if [ $tries -le 0 ]; then freeze; kill -s KILL $found; fi
    sleep 0.05
  done
  # A worker names its folders after itself, and leaves a task's arguments in them.
  [ -n "$ANSIBLE_REMOTE_TMP" ] || ANSIBLE_REMOTE_TMP=$HOME/.ansible/tmp
  for worker in $workers; do rm -rf "$ANSIBLE_REMOTE_TMP"/ansible-tmp-*-"$worker"-*; done
}

close_masters() {
  for socket; do
    if [ -S "$socket" ]; then ssh -F /dev/null -S "$socket" -O exit master; fi
  done
}
`;

/** Ends every process that belongs to the folder `$1`. */
export const STOP_PROCESSES = `${FUNCTIONS}\nstop_processes "$1"`;

/** Ends the SSH masters whose sockets are in the folder `$1`, and removes it. */
export const CLOSE_CONNECTION = `${FUNCTIONS}\nclose_masters "$1"/*; rm -rf "$1"`;

/** Waits for its input to close, as it does however we end, then clears the run's folder `$1` and sockets `$2`. */
export const GUARD = `${FUNCTIONS}
trap '' HUP INT TERM
read -r _
for file in "$1"/[0-9]*/${RUNNING_FILE}; do stop_processes "$(dirname "$file")" & done
wait
for helper in "$1"/helper*; do stop_processes "$helper"; done
close_masters "$2"/*/*
rm -rf "$1" "$2" || { chmod -R u+rwx "$1"; rm -rf "$1"; }`;
