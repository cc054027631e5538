# shellcheck shell=bash
# Stands for a farm's tasks on the login node: whatever ends the job's processes thereby cancels them, even when there
# is no runner left to. Their arrays' numbers are in the files whose names start with the argument. Runs after cancel.sh.
receipts=$1

trap 'cvs_cancel $(cat "$receipts"* 2>/dev/null | sort -rn); exit' TERM
while :; do
  sleep 86400 &
  wait $!
done
