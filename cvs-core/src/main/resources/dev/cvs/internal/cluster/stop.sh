# shellcheck shell=bash
# Ends one detached process, and prints "stopped" if it had not exited yet. Runs after sweep.sh.
dir=$1 marker=$2 grace=$3

[ -s "$dir/exit" ] || echo stopped
read -r leader supervisor 2>/dev/null <"$dir/pid"
cvs_sweep "$marker" "$grace" ${leader:+"$leader"} || exit
for _ in {1..100}; do
  if [ -s "$dir/exit" ] || ! kill -0 "${supervisor%:*}" 2>/dev/null; then break; fi
  sleep 0.02
done
