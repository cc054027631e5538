#!/usr/bin/env bash
# Stands in for every framework's entry point. It records what it was given under ~/saw, finds its settings where the
# real program would, and logs that many steps in the real format, saving and loading checkpoints if it is asked to.
set -eu
mkdir -p ~/saw
if [ "${1:-}" = -c ]; then
  echo "$3" >~/saw/any.fetched
  mkdir -p "$4" && touch "$4/tokenizer.model" && exit
fi

saw=~/saw/$CVS_NODE
echo "$*" >"$saw.arguments"
env >"$saw.environment"
: >"$saw.file"
for word in "$@"; do
  case $word in */job.toml | */maxtext.yml | */experiment.yaml) cat "$word" >"$saw.file" ;; esac
done
# What torchtitan_job.py would apply, as one setting on each line.
[ -z "${CVS_TITAN_JOB:-}" ] || tr '{,' '\n' <<<"$CVS_TITAN_JOB" | sed -E 's/^"([^"]+)":/\1: /' >"$saw.file"
[ -z "${HF_TOKEN:-}" ] || echo "token: $HF_TOKEN, staged copies: $(grep -rlF -- "$HF_TOKEN" "$CVS_WORK_DIR" | grep -c .)"
if [ -n "${FAIL_IF:-}" ] && grep -qx "$FAIL_IF" "$saw.environment"; then exit 1; fi

# As torchrun starts its ranks: with no descriptors but the standard three.
if [ -n "${NETWORK:-}" ] && [ "${NCCL_DEBUG:-}" = INFO ]; then
  (
    for descriptor in {3..20}; do exec {descriptor}>&-; done
    printf 'node:1:1 [0] NCCL INFO %s\n' 'cudaDriverVersion 12080' "Using network $NETWORK" >"$NCCL_DEBUG_FILE"
  )
fi

# The value of a flag or of a key in the generated file.
setting() {
  sed -nE "s/(^|.* --)$1( = |: |[ =])[\"']?([^ \"']+).*/\\3/p" "$saw.arguments" "$saw.file" | head -n 1
}

format=megatron steps=${TOTAL_ITERS:-${TRAIN_ITERS:-$(setting train_iters)}} first=1 folder=
batch=${BS:-${GBS:-${GLOBAL_BATCH_SIZE:-$(setting global_batch_size)}}}
if [[ $* == *torchtitan* || $* == *--training.steps* ]]; then
  format=torchtitan steps=$(setting training.steps)$(setting steps) folder=$(setting checkpoint.folder)
  saved=$steps
elif [ -z "$steps" ]; then
  format=maxtext steps=$(($(setting steps) - 1)) first=0
  if [ "$(setting enable_checkpointing)" = true ]; then
    folder=$(setting base_output_directory)/$(setting run_name)/checkpoints
    saved=$((steps / $(setting checkpoint_period) * $(setting checkpoint_period)))
  fi
elif [ -n "$(setting save)" ]; then
  folder=$PRIMUS_WORKSPACE/$PRIMUS_TEAM/$PRIMUS_USER/$PRIMUS_EXP_NAME/checkpoints saved=$steps
fi

# Each node keeps its own state, so that a fast one cannot make a slow one resume too early.
offset=0
if [ -f "$folder/state.$CVS_NODE" ] && [ "${FLAW:-}" != no-load ] && [[ $format != megatron || -d $(setting load) ]]; then
  first=$(($(<"$folder/state.$CVS_NODE") + 1))
  [ "${FLAW:-}" != jump ] || offset=100
  case $format in
  megatron) printf '[20260102 03:04:05] [2026-01-02 03:04:%s checkpoint from somewhere\n' '05.000000] loading' '05.250000] successfully loaded' ;;
  torchtitan) echo "Finished loading the checkpoint in 0.50 seconds." ;;
  maxtext) echo "/jax/orbax/read/gbytes_per_sec: 1 GiB/s (time elapsed: 0.75 s) (per-host)" ;;
  esac
fi

for ((step = first; step <= steps; step++)); do
  loss=$((100 - step + offset))
  case $format in
  megatron)
    [ "$NODE_RANK" != $((NNODES - 1)) ] ||
      echo " iteration $step/$steps | elapsed time per iteration (ms): 500.0 | mem usages: 0.5000 |" \
        "throughput per GPU (TFLOP/s/GPU): 400.0 | global batch size: ${batch:-16} | lm loss: $loss.0 |"
    ;;
  torchtitan) echo "step: $step  loss: $loss.0  tps: 1,000" ;;
  maxtext) echo "completed step: $step, seconds: 0.5, Tokens/s/device: 1000.0, loss: $loss.0" ;;
  esac
done

if [ -n "$folder" ] && [ "${FLAW:-}" != no-save ]; then
  mkdir -p "$folder"
  echo "$saved" >"$folder/state.$CVS_NODE"
  case $format in
  megatron)
    echo "$saved" >"$folder/latest_checkpointed_iteration.txt"
    echo "[2026-01-02 03:04:05.000000] saving checkpoint at iteration $saved"
    echo "[2026-01-02 03:04:06.500000] successfully saved checkpoint from iteration $saved"
    ;;
  torchtitan) mkdir -p "$folder/step-$saved" && echo "Finished saving the checkpoint (or staging if async is enabled)in 2.50 seconds." ;;
  maxtext) mkdir -p "$folder/$saved" "$folder/99.orbax-checkpoint-tmp" && echo "Finished save in 3.50 seconds" ;;
  esac
fi
