# shellcheck shell=bash
# Ends every process of a job on this node and removes the node's folder of that job. Runs after sweep.sh.
dir=$1 marker=$2 grace=$3

leaders=()
for file in "$dir"/proc/*/pid; do
  if read -r leader _ 2>/dev/null <"$file"; then leaders+=("$leader"); fi
done
cvs_sweep "$marker" "$grace" "${leaders[@]}" || exit
[ -O "$dir" ] || exit 0
rm -rf "$dir" 2>/dev/null || { chmod -R u+rwx "$dir" && rm -rf "$dir"; } || exit
# On a shared file system the last node to finish removes the job's folder.
rmdir "${dir%/*}" 2>/dev/null
exit 0
