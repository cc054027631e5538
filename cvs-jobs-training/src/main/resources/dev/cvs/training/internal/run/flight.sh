# shellcheck shell=bash
# Asks this node's ranks for their flight records, and prints each as its name and its packed bytes.
# Argument: a folder in which a framework may have put them instead.
shopt -s nullglob
folder=$CVS_WORK_DIR/flight asked=0
for pipe in "$folder"/*.pipe; do
  # Opening it for reading too means that a rank which is gone cannot block this.
  echo 1<>"$pipe" && asked=$((asked + 1))
done
for ((wait = 0; wait < 25; wait++)); do
  dumps=("$folder"/rank_* "$1"/*/comm_traces/rank_*)
  # A last pause lets the writers finish.
  sleep 0.2
  ((${#dumps[@]} < asked)) || break
done
for dump in "${dumps[@]}"; do
  echo "${dump##*/} $(gzip -c "$dump" | base64 -w0)"
done
