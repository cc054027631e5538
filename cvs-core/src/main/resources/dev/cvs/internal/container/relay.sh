# shellcheck shell=bash
# Inside the container: runs the loader $1 on standard input, and ends when its output has. Runs after sweep.sh and drain.sh.
exec 6>&1
coproc relay {
  command cat >&6
  echo
}
exec 4>&"${relay[1]}" 5<&"${relay[0]}" 6>&-
for end in "${relay[@]}"; do exec {end}>&-; done
set -m
"$BASH" --norc -c "$1" <&0 >&4 2>&1 4>&- 5<&- &
child=$!
set +m
exec 4>&-
wait "$child" 2>/dev/null
code=$?
cvs_drain 5 "CVS_PROCESS_ID=$CVS_PROCESS_ID" "$child" && exit "$code"
echo 'cvs: a process was still passing output on 30s after the script'
exit 126
