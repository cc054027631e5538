# shellcheck shell=bash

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
