# shellcheck shell=bash
# Defines count_gpus, which prints the number of GPUs that a process here could use, without opening any.

installed_gpus() {
  local count
  count=$(nvidia-smi -L 2>/dev/null | grep -c '^GPU [0-9]')
  [ "$count" != 0 ] || count=$(amd-smi list 2>/dev/null | grep -cE '^GPU:? +[0-9]')
  [ "$count" != 0 ] || count=$(rocm-smi --showid 2>/dev/null | grep -oE '^GPU\[[0-9]+\]' | sort -u | grep -c .)
  if [ "$count" = 0 ] && [ -r /dev/kfd ]; then
    count=$(cat /sys/class/kfd/kfd/topology/nodes/*/gpu_id 2>/dev/null | grep -cv '^0$')
  fi
  echo "$count"
}

count_gpus() {
  local count name listed
  count=$(installed_gpus)
  for name in CUDA_VISIBLE_DEVICES HIP_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES; do
    if [ -n "${!name:-}" ]; then
      listed=$(tr , '\n' <<<"${!name}" | grep -c .)
      if [ "$listed" -lt "$count" ]; then count=$listed; fi
    fi
  done
  echo "$count"
}
