# shellcheck shell=bash disable=SC2154,SC2034
# Removes the containers that the run $run made for itself, and no others. It follows engine.sh.

for words in "${clients[@]}"; do
  read -ra client <<<"$words"
  listed=$(engine ps -aq --filter "label=dev.cvs.run=$run" --filter label=dev.cvs.lifetime=per-run \
    --filter "label=dev.cvs.node=$CVS_NODE") || { [ ${#clients[@]} -gt 1 ] && continue; } || exit
  for id in $listed; do
    engine rm -f -v "$id" >/dev/null || exit
  done
done
