# shellcheck shell=bash
# What the launcher starts for every rank. Arguments: process name, ranks per node, then the job's folders.
rank=${OMPI_COMM_WORLD_RANK:-${PMIX_RANK:-${PMI_RANK:-$SLURM_PROCID}}}
# A launcher that cannot keep the nodes' order says which it has used.
read -ra order <<<"$CVS_NODE_ORDER"
place=$((rank / $2))
for folder in "${@:3}"; do
  for file in "$folder"/*/"$1.rank${order[place]:-$place}"; do
    if [ -f "$file" ]; then exec "$BASH" "$file"; fi
  done
done
echo "cvs: rank $rank was placed on $HOSTNAME, but ranks must fill the nodes in order" >&2
exit 1
