# shellcheck shell=bash disable=SC2154,SC2016
# Makes sure that the container is there on this node and can use what it was given. It follows engines.sh.
# The last line printed is: the container's name, whether it shares the work folders, the engine, and the words of its client.
find_client
bring_up

# Otherwise a job would take the container's lack for the node's fault.
if [ "$gpus" = amd ] && [ "$lifetime" != attach ]; then
  must 'the container may not open /dev/kfd; under rootless Podman that needs the runtime crun' ask_inside ': <>/dev/kfd'
elif [ "$gpus" = nvidia ] && nvidia-smi -L &>/dev/null && ! ask_inside 'nvidia-smi -L' &>/dev/null; then
  regain_gpus
  must 'the node has GPUs, but nvidia-smi fails in the container' ask_inside 'nvidia-smi -L'
fi
if [ -n "$locks_memory" ]; then
  must 'asking for the limit on locked memory' ask_inside 'ulimit -l'
  said=${said##*$'\n'}
  [ "$said" = unlimited ] || [ "$said" -ge 1048576 ] ||
    fail "rdma needs to lock memory, but the container may lock only $said KiB; raise the user's memlock limit on the node"
fi
printf '\n%s\n' "$name $sharing ${words%% *} ${client[*]}"
