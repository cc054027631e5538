# shellcheck shell=bash
# What the vendors' tools say of the GPUs. None of these opens one.

installed_gpus() {
  local count
  count=$(nvidia-smi -L 2>/dev/null | grep -c '^GPU [0-9]')
  [ "$count" != 0 ] || count=$(amd-smi list 2>/dev/null | grep -cE '^GPU:? +[0-9]')
  [ "$count" != 0 ] || count=$(rocm-smi --showid 2>/dev/null | grep -oE '^GPU\[[0-9]+\]' | sort -u | grep -c .)
  [[ $count != 0 || ! -r /dev/kfd ]] || count=$(gpu_paths rocm | grep -c .)
  echo "$count"
}

# The number of GPUs that a process here could use.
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

# Prints the state of all GPUs on one line, after the tool's name, or fails if no tool answers.
sample_gpus() {
  local said
  if said=$(nvidia-smi --query-gpu=memory.used,utilization.gpu,utilization.memory --format=csv,noheader,nounits 2>/dev/null); then
    echo "nvidia-smi ${said//$'\n'/;}"
  elif said=$(amd-smi metric --usage --mem-usage --json 2>/dev/null); then
    echo "amd-smi $(tr -d ' \n' <<<"$said")"
  else
    echo "neither nvidia-smi nor amd-smi answered"
    return 1
  fi
}

keep_sampling_gpus() {
  while sample_gpus; do sleep 5; done
  return 0
}
